#!/usr/bin/env bash
# The exit status of `tools/dev bench`, with a stand-in for tickwire-bench that reports what it is told.
set -euo pipefail
main=$(dirname "$0")/../../tools/bench/compare/main.mjs
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT
mkdir "$build/bin"
cat >"$build/bin/tickwire-bench" <<'EOF'
#!/bin/sh
[ "$1" = saves ] || { echo "it broke" >&2; exit 1; }
echo "{ $WORST \"capture_ms\": 2, \"plain_copy_ms\": 1, \"prepare_ms\": 1, \"checksum_ms\": 1, \"restore_ms\": 1 }"
EOF
chmod +x "$build/bin/tickwire-bench"

# expect STATUS TEXT GROUP...
expect() {
    local output status=0
    output=$(node "$main" --build "$build" "${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] && return
    printf 'wanted status %s and "%s", but got %s and:\n%s\n' "$1" "$2" "$status" "$output"
    exit 1
}

WORST='"capture_worst_ms": 8.3,' expect 0 "1 met, 0 missed, 0 not measured" saves
WORST='"capture_worst_ms": 8.4,' expect 1 "0 met, 1 missed, 0 not measured" saves
WORST='' expect 1 "0 met, 0 missed, 1 not measured" saves

# A program that fails, or is missing, costs only its own group.
export WORST='"capture_worst_ms": 1,'
expect 1 $'1 met, 0 missed, 2 not measured\nscaling: ' scaling rooms saves
expect 2 'there is no group "savs"' savs
