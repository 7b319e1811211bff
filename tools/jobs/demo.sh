#!/usr/bin/env bash
# Hosts arena for bots and a browser.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

daemon_pid=''

stop_daemon() {
    [[ $daemon_pid ]] || return 0
    kill "$daemon_pid" 2>/dev/null || true
    wait "$daemon_pid" || true
    daemon_pid=''
}

# Prints the daemon's address once it is listening.
await_address() {
    local log=$1
    until grep -m 1 -oP 'listening on \K\S+' "$log"; do
        if ! kill -0 "$daemon_pid" 2>/dev/null; then
            cat "$log" >&2
            return 1
        fi
        sleep 0.05
    done
}

duration=10
case $#:${1-} in
0:) [[ ! -t 1 ]] || duration=1000000 ;;
1:--duration=*) duration=${1#*=} ;;
2:--duration) duration=$2 ;;
*) refuse "demo takes only --duration S" ;;
esac
[[ $duration =~ ^[0-9]+(\.[0-9]+)?$ ]] || refuse "--duration needs a number of seconds"

install_missing "${BUILD_PACKAGES[@]}"
prepare_browser_client
build release tickwired tickwire-bot game_arena arena_page browser_client

folder=$(mktemp -d)
trap 'stop_daemon; rm -rf "$folder"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
log=$folder/log
: >"$log"

say "tickwired --game arena"
build/bin/tickwired --game arena --listen 127.0.0.1:0 --web 127.0.0.1:0 2>>"$log" &
daemon_pid=$!
address=$(await_address "$log")
cat "$log" >&2
say "Watch the world in the explorer: $(grep -m 1 -oP 'explorer .* at \K\S+' "$log")"

bot=(tickwire-bot "$address" --clients 50 --duration "$duration"
    --latency 30-150 --loss 5 --verify)
say "${bot[*]}"
say "Play among the bots: $(grep -m 1 -oP 'play in a browser at \K\S+' "$log")"
status=0
"build/bin/${bot[0]}" "${bot[@]:1}" || status=$?

stop_daemon
say "The rest of the daemon's log, without the joins and leaves"
sed -e '1,/listening on/d' -e '/ joined as /d' -e '/ left$/d' "$log" >&2
exit "$status"
