#!/usr/bin/env bash
# Installs a build, moves the installation, and uses it: installed.sh BUILD
# CC and CFLAGS are the build's. tools/packaging/check.sh has the slow checks.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/packaging/common.sh
source "$here/common.sh"

quietly cmake --install "$1" --prefix "$PWD/first"
mv first moved
prefix=$PWD/moved
! grep -rIlF -e "$1" -e "$PWD/first" "$prefix" || fail "those files name another place"

check_with_bots "$prefix/bin" --config "$prefix/share/doc/tickwire/examples/tickwired.conf"

pc_file=$(find "$prefix" -name tickwire-client.pc)
export PKG_CONFIG_PATH=${pc_file%/*}
libraries=$(pkg-config --variable=libdir tickwire-client)
example=$prefix/share/doc/tickwire/examples/minimal

# compile 'PKG-CONFIG ARGUMENTS' ARGUMENT...
compile() {
    # shellcheck disable=SC2046,SC2086 # all three are lists of flags
    quietly "$CC" $CFLAGS "${@:2}" $(pkg-config $1) -lm
}

cp -r "$example/../arena" .
mv arena/test.c arena_test.c
compile '--cflags tickwire-game' -shared -fPIC arena/*.c -o arena.so
quietly "$prefix/bin/tickwired" --game ./arena.so --check-config

compile '--cflags tickwire-game' -shared -fPIC -I arena arena/*.c arena_test.c -o arena_test.so
quietly "$prefix/bin/tickwire-test" arena_test.so
if [[ -d $1/share/lua/5.1/tickwire ]]; then # this build has LuaJIT
    quietly "$prefix/bin/tickwire-test" "$example/../blocks/test.lua" \
        --game "$example/../blocks/game.json"
fi

compile '--cflags tickwire-game' -shared -fPIC "$example/game.c" -o dots.so
compile '--cflags --libs tickwire-client' "$example/client.c" -o shared-client
LD_LIBRARY_PATH=$libraries check_dots_client "$prefix/bin/tickwired" dots.so ./shared-client

# A game's own tests, by CMake and by pkg-config.
quietly cmake -S "$here/game_tests" -B game_tests -D CMAKE_PREFIX_PATH="$prefix" -D GAME="$example"
quietly cmake --build game_tests
quietly game_tests/systems
quietly game_tests/stand_in
compile '--cflags --libs tickwire-ecs' "$here/game_tests/systems.c" "$example/game.c" -o systems
quietly ./systems

# Exported data could never grow: a copy relocation fixes its size in each program that links it.
! nm --dynamic --defined-only "$libraries/libtickwire_client.so" | grep -E ' [^T] tw_' ||
    fail "the shared library offers more than functions"

rm "$libraries"/libtickwire_client.so*
compile '--cflags --libs --static tickwire-client' "$example/client.c" -o static-client
check_dots_client "$prefix/bin/tickwired" dots.so ./static-client

for program in "$prefix"/bin/*; do
    zcat "$prefix/share/man/man1/${program##*/}.1.gz" | sed 's/\\-/-/g' >page
    for option in $("$program" --help | grep -oP '^  \K--[a-z-]+'); do
        grep -qF -- "$option" page || fail "the man page of ${program##*/} lacks $option"
    done
done
