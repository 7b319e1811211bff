#!/usr/bin/env bash
# Fuzzes the parsers, one on each core. What each fuzzer has learnt stays in build-fuzz/corpus, for
# the next run.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

readonly FUZZ_TARGETS=(enet handshake session client save journal rules text admin web webtransport)

# fuzz SECONDS TARGET: prints a line, or after a failure the end of the log.
fuzz() {
    local corpus=build-fuzz/corpus/$2 log=build-fuzz/$2.log
    mkdir -p "$corpus"
    if "build-fuzz/tests/replay_$2" "$corpus" &>"$log" &&
        "build-fuzz/tests/fuzz_$2" "$corpus" "tests/fuzz/corpus/$2" -max_len=16384 \
            -max_total_time="$1" -timeout=20 -malloc_limit_mb=512 \
            -artifact_prefix="build-fuzz/$2-" &>"$log"; then
        sed -En "s/^#([0-9]+)\s+DONE\s+cov: ([0-9]+).*/$2: \1 inputs reached \2 edges, with no fault/p" "$log"
    else
        printf '%s\n%s FAILED: see %s\n' "$(grep -v '^#[0-9]' "$log" | tail -n 60)" "$2" "$log"
        return 1
    fi
}

seconds=${1-600} targets=("${@:2}")
[[ $seconds =~ ^[1-9][0-9]*$ ]] || refuse "fuzz needs a whole number of seconds"
((${#targets[@]})) || targets=("${FUZZ_TARGETS[@]}")
for target in "${targets[@]}"; do
    [[ " ${FUZZ_TARGETS[*]} " == *" $target "* ]] ||
        refuse "unknown fuzz target '$target'; there are ${FUZZ_TARGETS[*]}"
done

install_missing "${BUILD_PACKAGES[@]}" g++ libcriterion-dev libenet-dev python3 clang libclang-rt-dev
build fuzz fuzzers
say "Fuzzing for $seconds s each, $(nproc) at a time: ${targets[*]}"
export -f fuzz
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$seconds" || exit 1
