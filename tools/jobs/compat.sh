#!/usr/bin/env bash
# Builds version 1.0 from git, and runs its programs together with today's.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

readonly COMMIT=80b9dc1 OLD=build/version-1.0
readonly TARGETS=(tickwired tickwire-bot tickwire-ctl tickwire_client_shared game_arena)

install_missing "${BUILD_PACKAGES[@]}" git libenet-dev libinih-dev luajit mono-mcs mono-runtime \
    python3-selenium
if [[ ! -f $OLD/build/build.ninja ]]; then
    git cat-file -e "$COMMIT" || refuse "compat needs a git clone that has the commit $COMMIT"
    mkdir -p "$OLD"
    git archive "$COMMIT" | tar -x -C "$OLD"
    cmake -S "$OLD" -B "$OLD/build" -G Ninja --log-level=WARNING >/dev/null
fi
say "Building version 1.0"
cmake --build "$OLD/build" -- "${TARGETS[@]}"
build release "${TARGETS[@]}"
/usr/bin/python3 -B tests/compat/both_versions.py "$OLD" "$@"
