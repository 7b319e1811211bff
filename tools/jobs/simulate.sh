#!/usr/bin/env bash
# Runs the simulation in two builds. Some faults show only at -O3, and of those some only with
# link-time optimisation, or only without.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

# simulate_in FOLDER SEEDS
simulate_in() {
    "$1/tests/test_simulation" --count "$2" 2>&1 | sed "s/^/$1: /"
}

seeds=${1-2000} status=0
[[ $# -le 1 && $seeds =~ ^[1-9][0-9]{0,8}$ ]] || refuse "simulate takes only a number of seeds"
install_missing "${TEST_PACKAGES[@]}"
build check tickwired tickwire-bot tickwire-ctl tickwire-view game_arena test_simulation
build check-lto test_simulation

say "Simulating $seeds seeds in each build"
simulate_in build-check "$seeds" &
plain=$!
simulate_in build-check-lto "$seeds" || status=1
wait "$plain" && exit "$status"
