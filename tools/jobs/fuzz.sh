#!/usr/bin/env bash
# Fuzzes the parsers. What each fuzzer has learnt stays in build-fuzz/corpus, for the next run.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

readonly FUZZ_TARGETS=(enet handshake session client save journal rules find admin web webtransport)

seconds=${1-600} targets=("${@:2}")
[[ $seconds =~ ^[1-9][0-9]*$ ]] || refuse "fuzz needs a whole number of seconds"
((${#targets[@]})) || targets=("${FUZZ_TARGETS[@]}")
for target in "${targets[@]}"; do
    [[ " ${FUZZ_TARGETS[*]} " == *" $target "* ]] ||
        refuse "unknown fuzz target '$target'; there are ${FUZZ_TARGETS[*]}"
done

install_missing "${BUILD_PACKAGES[@]}" g++ libcriterion-dev libenet-dev python3 clang libclang-rt-dev
build fuzz fuzzers
for target in "${targets[@]}"; do
    say "Fuzzing $target for $seconds s"
    corpus=build-fuzz/corpus/$target
    mkdir -p "$corpus"
    "build-fuzz/tests/replay_$target" "$corpus" >/dev/null
    "build-fuzz/tests/fuzz_$target" "$corpus" "tests/fuzz/corpus/$target" -max_len=16384 \
        -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=512 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix="build-fuzz/$target-"
done
