#!/usr/bin/env bash
# Makes an optimised build in build/.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

(($# == 0)) || refuse "build takes no arguments"
install_missing "${BUILD_PACKAGES[@]}" "${VIEW_PACKAGES[@]}" help2man
prepare_browser_client || say "Leaving out the browser client"
tools/fetch-blockly.sh build/sources || say "Leaving out the editor of rules, which needs npm"
build release
