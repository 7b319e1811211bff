# shellcheck shell=bash disable=SC2034 # the jobs use the lists
# Starts each job of tools/dev in the project's root, with what several jobs need.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tools/common.sh
source tools/common.sh

readonly BUILD_PACKAGES=(gcc libc6-dev cmake make ninja-build pkgconf libuv1-dev
    libmsgpack-dev libjansson-dev libmicrohttpd-dev libcurl4-openssl-dev libsodium-dev
    libluajit-5.1-dev libgnutls28-dev libwslay-dev libngtcp2-dev libngtcp2-crypto-gnutls-dev
    libnghttp3-dev libsqlite3-dev libpq-dev)
readonly VIEW_PACKAGES=(libsdl2-dev libsdl2-ttf-dev libsdl2-image-dev libfontconfig-dev
    fonts-dejavu-core)
readonly WASM_PACKAGES=(clang lld wasi-libc libclang-rt-dev-wasm32 dpkg-dev)
readonly BROWSER_PACKAGES=(chromium chromium-driver firefox-esr python3-selenium nodejs node-ws)
readonly TEST_PACKAGES=("${BUILD_PACKAGES[@]}" "${VIEW_PACKAGES[@]}" "${WASM_PACKAGES[@]}"
    "${BROWSER_PACKAGES[@]}" help2man patch gdb g++ luajit openssl libode-dev libenet-dev
    libcriterion-dev python3-jwt python3-nacl python3-enet python3-msgpack node-typescript mono-mcs
    mono-runtime)

refuse() {
    printf 'tools/dev: %s (see --help)\n' "$*" >&2
    exit 2
}

configure() {
    cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET]...
build() {
    say "Building ($1)"
    configure "$1"
    cmake --build --preset "$1" -- "${@:2}"
}

# A Node.js that is not Debian's own brings an npm, and conflicts with Debian's.
install_npm() {
    command -v npm >/dev/null || install_missing npm
}

# The browser client compiles its two libraries to WebAssembly, so it needs their sources.
prepare_browser_client() {
    install_missing "${WASM_PACKAGES[@]}"
    tools/fetch-sources.sh build/sources libsodium msgpack-c
}

# get_postgres FOLDER: unpacks the server. Installing its package would start it on port 5432.
get_postgres() {
    [[ ! -d $1/usr ]] && ! compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null &&
        command -v apt-get >/dev/null || return 0
    install_missing libicu72 libxml2 libpam0g libsystemd0 tzdata
    say "Unpacking PostgreSQL in $1"
    mkdir -p "$1"
    (cd "$1" && apt-get download -qq postgresql-15 && dpkg-deb -x postgresql-15_*.deb .)
    rm -r "$1"/usr/lib/postgresql/*/lib/bitcode "$1"/usr/share/locale
}
