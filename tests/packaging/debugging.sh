#!/usr/bin/env bash
# Follows docs/debugging.md against an installation of a build: debugging.sh BUILD
set -euo pipefail
page=$(dirname "$0")/../../docs/debugging.md
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# block LANGUAGE NUMBER: prints one of the page's code blocks in that language.
block() {
    awk -v opening="\`\`\`$1" -v wanted="$2" \
        '/^```/ { inside = $0 == opening && ++count == wanted; next } inside' "$page"
}

expect() {
    grep -qE -- "$1" report || fail "'$1' is not in: $(<report)"
}

quietly cmake --install "$1" --prefix "$PWD/prefix"
PATH=$PWD/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name tickwire-game.pc)")
export PKG_CONFIG_PATH TICKWIRE_LISTEN=127.0.0.1:0 TICKWIRE_ADMIN=off DEBUGINFOD_URLS=
ulimit -c 0
block c 1 >game.c
mistake=game.c:$(grep -n 'leader->x' game.c | cut -d : -f 1)

block gdb 1 | timeout 60 bash -ec "$(block sh 1)" >report 2>&1 || fail "gdb failed: $(<report)"
expect 'Breakpoint 1, follow '
expect '[$]1 = 1$'
expect "#0 .* follow .* at $mistake"
expect '[$]2 = .* 0x0$'

timeout 60 bash -ec "$(block sh 2)" >report 2>&1 && fail "the game did not crash"
expect "$mistake:.* null pointer"
expect "#0 .* in follow .*$mistake"
