#!/usr/bin/env bash
# Bots play across a real link that loses 5% of datagrams each way, and all of them for 10 seconds.
# Every bot must resume, with a correct mirror. The link joins two network namespaces that exist
# only while this script runs. As root: partition.sh PROGRAMS_FOLDER
set -euo pipefail

readonly CLIENTS=20 SERVER=10.77.0.1 PLAYERS=10.77.0.2
programs=${1:?the folder of tickwired and tickwire-bot}

folder=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$folder"' EXIT

# Sets $holder to a process that keeps a new namespace alive.
make_namespace() {
    unshare --net sleep 300 &
    holder=$!
    started+=("$holder")
    until [[ $(readlink "/proc/$holder/exe") == */sleep ]]; do
        kill -0 "$holder"
        sleep 0.05
    done
}

make_namespace
server=(nsenter --net --target "$holder")
make_namespace
players=(nsenter --net --target "$holder")
"${server[@]}" ip link add wire type veth peer name wire netns "$holder"
"${server[@]}" ip address add "$SERVER/24" dev wire
"${players[@]}" ip address add "$PLAYERS/24" dev wire

on_both() {
    "${server[@]}" "$@"
    "${players[@]}" "$@"
}

# set_loss PERCENT: drops incoming datagrams, so that the sender sees no error.
set_loss() {
    on_both nft "flush chain inet lossy_link incoming
        add rule inet lossy_link incoming meta l4proto udp numgen random mod 100 <= $(($1 - 1)) counter drop"
}

on_both ip link set wire up
on_both nft 'add table inet lossy_link
    add chain inet lossy_link incoming { type filter hook input priority 0; }'
set_loss 5

"${server[@]}" "$programs/tickwired" --listen "$SERVER:7777" --admin off 2>"$folder/log" &
daemon=$!
"${players[@]}" "$programs/tickwire-bot" "$SERVER:7777" --clients "$CLIENTS" --duration 35 \
    --verify --json >"$folder/report" &
bots=$!
started+=("$daemon" "$bots")

sleep 10
set_loss 100
sleep 10
set_loss 5
wait "$bots" || { cat "$folder/report" && exit 1; }
kill "$daemon"
wait "$daemon"

on_both nft list chain inet lossy_link incoming | grep -o 'counter.*'
python3 - "$folder/report" <<'EOF'
import json, sys
report = json.load(open(sys.argv[1]))
print({key: report[key] for key in ("connected", "dropped", "resumes", "verified", "mismatches")})
print("snapshots lost, in percent:", report["per_client"]["loss_percent"]["mean"])
sys.exit(report["resumes"] < report["clients"] and "the partition did not cut every bot off")
EOF
