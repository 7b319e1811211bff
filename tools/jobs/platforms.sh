#!/usr/bin/env bash
# Builds a daemon, and checks the clients for other platforms and engines against it.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

tools/platforms/check.sh --names "$@" || exit 2
install_missing "${TEST_PACKAGES[@]}"
build check tickwired tickwire-ctl game_arena
tools/platforms/check.sh build-check "$@"
