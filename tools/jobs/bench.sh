#!/usr/bin/env bash
# Runs every benchmark beside its peers.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

(($# == 0)) || refuse "bench takes no arguments"
install_missing "${BUILD_PACKAGES[@]}" "${BROWSER_PACKAGES[@]}" libode-dev g++
install_npm
prepare_browser_client
install_from_conda "$PWD/build/entt" entt=3.16 || say "Leaving out EnTT"
install_from_conda "$PWD/build/node" nodejs=22 || say "Leaving out Node.js 22"
EnTT_ROOT=$PWD/build/entt build release
say "tickwire-bench ecs"
build/bin/tickwire-bench ecs
say "tickwire-bench spatial"
build/bin/tickwire-bench spatial
say "tickwire-bench saves"
build/bin/tickwire-bench saves
say "tickwire-bench scaling"
build/bin/tickwire-bench scaling
say "Ticks beside writes to the store"
tools/bench/store/run.py
say "Transfers between sessions"
tools/bench/transfer/run.py
say "A frame in a browser"
tools/bench/browser/run.py
say "The daemon beside the kernel's floor and Colyseus, and replication beside Colyseus's encoder"
node tools/bench/compare/main.mjs
