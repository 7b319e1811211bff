#!/usr/bin/env bash
# Plays against a release build for a long time, and looks for losses and leaks.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

[[ $# -le 1 && ${1-60} =~ ^[1-9][0-9]*$ ]] || refuse "soak takes only a whole number of minutes"
install_missing "${BUILD_PACKAGES[@]}" openssl python3-selenium
build release tickwired tickwire-bot game_arena
/usr/bin/python3 -B tests/soak/soak.py build --minutes "${1-60}"
