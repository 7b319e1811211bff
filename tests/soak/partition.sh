#!/usr/bin/env bash
# Bots play across a real link that loses 5% of datagrams each way, and all of them for 10 seconds.
# Every bot must come back, with a true mirror. The link joins two network namespaces that this
# makes, and that end with it. As root: partition.sh PROGRAMS_FOLDER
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

# On the way in, so that the sender is told nothing.
lose() {
    on_both nft "flush chain inet weather arriving
        add rule inet weather arriving meta l4proto udp numgen random mod 100 <= $(($1 - 1)) counter drop"
}

on_both ip link set wire up
on_both nft 'add table inet weather
    add chain inet weather arriving { type filter hook input priority 0; }'
lose 5

"${server[@]}" "$programs/tickwired" --listen "$SERVER:7777" --admin off 2>"$folder/log" &
daemon=$!
"${players[@]}" "$programs/tickwire-bot" "$SERVER:7777" --clients "$CLIENTS" --duration 35 \
    --verify --json >"$folder/report" &
bots=$!
started+=("$daemon" "$bots")

sleep 10
lose 100
sleep 10
lose 5
wait "$bots" || { cat "$folder/report" && exit 1; }
kill "$daemon"
wait "$daemon"

on_both nft list chain inet weather arriving | grep -o 'counter.*'
python3 - "$folder/report" <<'EOF'
import json, sys
report = json.load(open(sys.argv[1]))
print({key: report[key] for key in ("connected", "dropped", "resumes", "verified", "mismatches")})
print("snapshots lost, in percent:", report["per_client"]["loss_percent"]["mean"])
sys.exit(report["resumes"] < report["clients"] and "the partition did not cut every bot off")
EOF
