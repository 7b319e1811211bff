#!/usr/bin/env bash
# Builds the last commit in each of the ways that docs/install.md offers, and uses the result. It
# takes minutes, and installs nothing outside a scratch folder.
#
#   check.sh [deb] [client] [fetch] [clang] [msgpack=PREFIX]     by default, the first four
#
# Besides what a build needs: clang, llvm, dpkg-dev, file, git and systemd.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/packaging/common.sh
source "$root/tests/packaging/common.sh"

# build SOURCE FOLDER [OPTION]...
build() {
    quietly cmake -G Ninja -S "$1" -B "$2" "${@:3}"
    quietly cmake --build "$2"
}

# Deletes the checkout afterwards, to show that the installation does not depend on it.
install_with() {
    git clone --quiet "$root" checkout
    build checkout checkout/build "$@"
    quietly cmake --install checkout/build --prefix "$PWD/prefix"
    rm -rf checkout
}

check_installation() {
    check_with_bots "$1/bin"
    build "$1/share/doc/tickwire/examples/minimal" dots -D CMAKE_PREFIX_PATH="$1"
    check_dots_client "$1/bin/tickwired" dots/libdots.so dots/dots-client
}

check_unit() {
    local warnings
    sed "s|^ExecStart=|&$1/bin/|" "$1/lib/systemd/system/tickwired.service" >tickwired.service
    warnings=$(MANPATH=$1/share/man systemd-analyze verify ./tickwired.service 2>&1) || fail "$warnings"
    [[ ! $warnings ]] || fail "$warnings"
    quietly systemd-analyze security --offline=true --threshold=20 ./tickwired.service
}

check_deb() {
    local package depends
    git clone --quiet "$root" checkout
    (cd checkout && quietly cmake --preset release)
    quietly cmake --build checkout/build --target package
    mv checkout/build/*.deb .
    rm -rf checkout

    quietly apt-get install --simulate ./*.deb
    depends=$(dpkg-deb --field tickwire_*.deb Depends)
    [[ $depends == *libsodium* && $depends == *procps* && $depends != *sdl* ]] || fail "the server depends on: $depends"
    for package in *.deb; do
        dpkg-deb --extract "$package" unpacked
    done
    quietly unpacked/usr/bin/tickwired --config unpacked/etc/tickwire/tickwired.conf --check-config
    check_unit "$PWD/unpacked/usr"
    check_installation "$PWD/unpacked/usr"
}

# pkg-config is shown the client's two libraries and no others.
check_client() {
    local module kind
    mkdir modules user
    for module in libsodium msgpack msgpack-c; do
        ! pkg-config --exists "$module" || cp "$(pkg-config --variable=pcfiledir "$module")/$module.pc" modules
    done
    PKG_CONFIG_LIBDIR=$PWD/modules install_with -D TICKWIRE_CLIENT_ONLY=ON
    [[ ! -e prefix/bin ]] || fail "a client-only build installed programs"

    cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(User C)
find_package(Tickwire REQUIRED)
foreach(kind client client_static)
    add_executable(\${kind} "$root/examples/minimal/client.c")
    target_link_libraries(\${kind} Tickwire::\${kind} m)
endforeach()
END
    build user user/build -D CMAKE_PREFIX_PATH="$PWD/prefix"
    for kind in client client_static; do
        [[ $("user/build/$kind" 127.0.0.1:0 </dev/null 2>&1) == *'port 0'* ]] || fail "$kind does not run"
    done
}

check_fetch() {
    git clone --quiet --bare "$root" origin.git
    build "$root/examples/minimal" dots -D TICKWIRE_GIT_URL="file://$PWD/origin.git"
    check_dots_client dots/_deps/tickwire-build/bin/tickwired dots/libdots.so dots/dots-client
}

check_clang() {
    CC=clang install_with -D CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
    check_installation "$PWD/prefix"
}

check_msgpack() {
    local -x PKG_CONFIG_PATH=$1/lib/pkgconfig
    pkg-config --atleast-version 6 msgpack-c || fail "$1 has no msgpack-c 6"
    install_with -D CMAKE_INSTALL_RPATH_USE_LINK_PATH=ON
    [[ $(ldd prefix/bin/tickwired) == *"$1/lib/libmsgpack-c"* ]] || fail "another msgpack was used"
    check_installation "$PWD/prefix"
}

(($#)) || set -- deb client fetch clang
for check in "$@"; do
    cd "$(mktemp -d -p "$scratch")"
    case $check in
    deb | client | fetch | clang) "check_$check" ;;
    msgpack=/*) check_msgpack "${check#*=}" ;;
    *) fail "there is no check '$check'; see the top of $0" ;;
    esac
    echo "passed: $check"
done
