#!/usr/bin/env bash
# Builds the benchmarks and their peers, and prints each figure beside its target.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${BUILD_PACKAGES[@]}" "${BROWSER_PACKAGES[@]}" libode-dev g++
if [[ ${1-} != --help && ${1-} != -h ]]; then
    install_npm
    prepare_browser_client
    install_from_conda "$PWD/build/entt" entt=3.16 || say "Leaving out EnTT"
    install_from_conda "$PWD/build/node" nodejs=22 || say "Leaving out Node.js 22"
    EnTT_ROOT=$PWD/build/entt build release >&2
fi
exec node tools/bench/compare/main.mjs "$@"
