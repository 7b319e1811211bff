#!/usr/bin/env bash
# Runs the daemon under ThreadSanitizer, where a data race makes it exit with a failure.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

(($# <= 1)) || refuse "race takes only a number of minutes"
install_missing "${BUILD_PACKAGES[@]}" python3
build tsan tickwired tickwire-bot game_arena
tests/soak/soak.py build-tsan/bin --sanitized --minutes "${1-0.4}" --residents 70
