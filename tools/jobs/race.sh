#!/usr/bin/env bash
# Runs a short soak under ThreadSanitizer, where any data race is a failure.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

(($# <= 1)) || refuse "race takes only a number of minutes"
install_missing "${BUILD_PACKAGES[@]}" openssl python3-selenium
build tsan tickwired tickwire-bot game_arena
/usr/bin/python3 -B tests/soak/soak.py build-tsan --sanitized --minutes "${1-0.25}" --crowd 66 --bots 2
