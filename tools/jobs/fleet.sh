#!/usr/bin/env bash
# Plays the dungeon on three daemons under Nomad, and breaks them.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

((EUID == 0)) || refuse "fleet needs root, for Nomad's client"
install_missing "${BUILD_PACKAGES[@]}" python3-selenium iproute2 postgresql-client-15
command -v nomad >/dev/null || install_from_conda "$PWD/build/nomad" nomad=1.11 ||
    refuse "fleet needs nomad, or micromamba to fetch it"
PATH=$PATH:$PWD/build/nomad/bin
build release tickwired tickwire-bot
get_postgres build/postgres
/usr/bin/python3 -B tests/nomad/fleet.py "$@"
