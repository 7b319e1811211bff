#!/usr/bin/env bash
# Checks the formatting, and runs the static analysers.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

readonly SOURCE_FOLDERS=(.ci client_lib common examples protocol server tests tools)

# sources FIND_TEST...: the project's own files, each ended by a NUL.
sources() {
    find "${SOURCE_FOLDERS[@]}" -name node_modules -prune -o -type f \( "$@" \) -print0
}

(($# == 0)) || refuse "lint takes no arguments"
install_missing "${TEST_PACKAGES[@]}" clang-format clang-tidy shellcheck lua-check eslint flake8
configure test

say clang-format
sources -name '*.[ch]' -o -name '*.cpp' | xargs -0 clang-format --dry-run --Werror
say shellcheck
sources -name '*.sh' -o -path tools/dev -o -path .ci/run | xargs -0 shellcheck
say eslint
# A Node.js that is not Debian's own does not look where Debian keeps eslint's modules.
sources -name '*.js' -o -name '*.mjs' | NODE_PATH=/usr/share/nodejs xargs -0 eslint --format unix
say tsc
tsc --project jsconfig.json
say flake8
sources -name '*.py' | xargs -0 flake8 --max-line-length 100
say luacheck
sources -name '*.lua' | xargs -0 luacheck --quiet --no-color
say clang-tidy
# What needs Godot's header is analysed by `platforms`.
sources -name '*.c' -not -path '*/godot/engine/*' |
    xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build-test --quiet 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
