# shellcheck shell=bash
# For scripts that use an installation as its users would. Sourcing this enters a scratch folder.
# On exit, it stops whatever the script left running and deletes the folder.

scratch=$(mktemp -d)
clean_up() {
    local running
    mapfile -t running < <(jobs -pr)
    ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT
cd "$scratch" || exit

fail() {
    printf 'failed: %s\n' "$*" >&2
    exit 1
}

# Shows the command's output only if it fails.
quietly() {
    "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output" >&2 && fail "$*"; }
}

# await COMMAND...: repeats it until it succeeds, for up to 30 s.
await() {
    local limit=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < limit)) || fail "never happened: $*"
        sleep 0.05
    done
}

# start_daemon PROGRAM [OPTION]...: on free ports; sets $address.
start_daemon() {
    : >daemon.log
    "$@" --listen 127.0.0.1:0 --admin off 2>daemon.log &
    daemon=$!
    await grep -qE 'listening on|error|tickwired:' daemon.log
    address=$(grep -m 1 -oP 'listening on \K[0-9.:]+' daemon.log) || fail "$(<daemon.log)"
}

stop_daemon() {
    kill "$daemon"
    wait "$daemon" || fail "the daemon did not stop cleanly: $(<daemon.log)"
}

# check_with_bots FOLDER_OF_PROGRAMS [OPTION]...
check_with_bots() {
    start_daemon "$1/tickwired" "${@:2}"
    quietly "$1/tickwire-bot" "$address" --clients 3 --duration 2 --verify
    stop_daemon
}

# check_dots_client TICKWIRED GAME CLIENT: waits until examples/minimal's client draws its player.
check_dots_client() {
    start_daemon "$1" --game "$2"
    : >screen
    # shellcheck disable=SC2094 # the client's input closes once its output shows the player
    await grep -q @ screen | "$3" "$address" >screen
    stop_daemon
}
