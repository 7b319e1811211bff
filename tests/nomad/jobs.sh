#!/usr/bin/env bash
# Runs the two jobs of tools/deploy on a real Nomad agent, with bots: jobs.sh [FOLDER_OF_PROGRAMS]
#
# It needs root, nomad, jq and ip. The agent runs any job as root for whoever asks, so it is
# started only inside a new network namespace, which holds nothing but loopback.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
deploy=$here/../../tools/deploy
programs=$(realpath "${1:-$here/../../build/bin}")

say() {
    printf '==> %s\n' "$*"
}

fail() {
    printf 'jobs.sh: %s\n' "$*" >&2
    exit 1
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 90))
    until "${@:2}" &>/dev/null; do
        ((SECONDS < deadline)) || fail "gave up waiting until $1"
        sleep 0.2
    done
}

# json_test FILTER COMMAND...: whether the filter is true of the JSON that the command prints.
json_test() {
    local answer
    answer=$("${@:2}") && [[ $(jq "$1" <<<"$answer") == true ]]
}

clean_up() {
    local status=$? running
    mapfile -t running < <(jobs -p)
    # An agent in development mode stops its tasks as it exits.
    ((${#running[@]} == 0)) || kill -INT "${running[@]}" 2>/dev/null || true
    wait
    if ((status)); then echo "The logs are in $PWD" >&2; else rm -rf "$PWD"; fi
}

start_agent() {
    say "Starting an agent"
    export CHECKPOINT_DISABLE=1 NOMAD_CLI_SHOW_HINTS=false NOMAD_ADDR=http://127.0.0.1:4646
    nomad agent -dev -config "$here/agent.hcl" &>agent.log &
    await "the node is ready" json_test '.[0].Status == "ready"' nomad node status -json

    (umask 077 && head -c 32 /dev/urandom | base64 >secret)
    (umask 077 && head -c 32 /dev/urandom | base64 >token)
    for job in match world; do
        await "the secrets are stored" \
            nomad var put "nomad/jobs/tickwire-$job" ticket_secret=@secret admin_token=@token
    done
}

# run_job NAME [OPTION]...
run_job() {
    nomad job run -var "program=$PWD/bin/tickwired" "${@:2}" "$deploy/$1.nomad.hcl" >>jobs.log
}

# service_address SERVICE ALLOCATION: its address in Nomad's registry.
service_address() {
    nomad service info -json "$1" |
        jq -er --arg id "$2" '.[] | select(.AllocID == $id) | "\(.Address):\(.Port)"'
}

# ctl ADMIN_ADDRESS ARGUMENT...
ctl() {
    tickwire-ctl --admin "$1" --admin-token-file token --json "${@:2}"
}

# expect_refusal REASON ADDRESS [OPTION]...: fails unless a bot is refused for this reason.
expect_refusal() {
    local output
    output=$(tickwire-bot "${@:2}" --clients 1 --duration 0.1 2>&1) && fail "$2 admitted a bot"
    [[ $output == *"$1"* ]] || fail "$2 did not say '$1': $output"
}

declare -a job name address admin bots

start_match() {
    "$deploy/dispatch.sh" --set "enemies=$1" ann bob >"match-$1.json"
    read -r "job[$1]" "name[$1]" "address[$1]" < <(jq -r '"\(.job) \(.name) \(.address)"' "match-$1.json")
    say "${job[$1]} is at ${address[$1]}"
    [[ $(service_address tickwire-match "${name[$1]}") == "${address[$1]}" ]] ||
        fail "the registry has another address"
    admin[$1]=$(service_address tickwire-admin "${name[$1]}")
    await "the game has its setting" json_test ".entities | length == $1" \
        ctl "${admin[$1]}" entities --with Enemy

    # They play until end_match interrupts them.
    tickwire-bot "${address[$1]}" --clients 8 --ticket-secret-file secret --audience "${name[$1]}" \
        --verify --duration 600 --json >"bots-$1.json" 2>"bots-$1.log" &
    bots[$1]=$!
    await "the bots have joined" json_test '.players == 8' ctl "${admin[$1]}" status
    tickwire-bot "${address[$1]}" --ticket "$(jq -r .tickets.ann "match-$1.json")" --duration 2 >/dev/null
}

end_match() {
    kill -INT "${bots[$1]}"
    wait "${bots[$1]}" || true
    json_test '.connected == 8 and .dropped == 0 and .verified > 0 and .mismatches == 0' \
        cat "bots-$1.json" || fail "the bots of match $1 had trouble: $(cat "bots-$1.log")"
    await "the daemon has exited cleanly" \
        json_test '[.TaskStates.tickwired.Events[] | select(.Type == "Terminated").ExitCode] == [0]' \
        nomad alloc status -json "${name[$1]}"
}

test_matches() {
    run_job match
    for match in 1 2 3; do
        start_match "$match"
    done

    say "A ticket is good for its own match alone"
    expect_refusal "ticket" "${address[2]}" --ticket "$(jq -r .tickets.bob match-1.json)"

    say "Stopping the first: it leaves the registry and admits nobody, while its bots play on"
    nomad job stop -detach "${job[1]}" >>jobs.log
    await "it drains" json_test '.draining and .players == 8' ctl "${admin[1]}" status
    expect_refusal "drain" "${address[1]}" --ticket "$(jq -r .tickets.bob match-1.json)"
    await "two matches are listed" json_test 'length == 2' nomad service info -json tickwire-match
    end_match 1

    say "The others end by themselves once their players leave"
    for match in 2 3; do
        json_test '.players == 8 and (.draining | not)' ctl "${admin[match]}" status ||
            fail "match $match was disturbed"
        end_match "$match"
    done

    say "A setting that the game refuses fails the dispatch"
    ! "$deploy/dispatch.sh" --set enemis=1 ann 2>refusal.log || fail "it was dispatched"
    grep enemis refusal.log || fail "the cause is not named"
}

world_admin() {
    service_address tickwire-admin "$(nomad service info -json tickwire-world | jq -er '.[0].AllocID')"
}

test_world() {
    local before after
    say "A long-lived daemon keeps its world through an update"
    run_job world
    before=$(world_admin)
    ctl "$before" spawn default --name keepsake >/dev/null
    run_job world -var max_players=500
    after=$(world_admin)
    json_test '.max_players == 500' ctl "$after" status || fail "the daemon was not replaced"
    json_test '.entities | length == 1' ctl "$after" entities --name keepsake || fail "the world was lost"
}

for program in nomad jq ip unshare "$programs"/tickwire{d,-ctl,-bot}; do
    command -v "$program" >/dev/null || fail "$program is missing"
done
((EUID == 0)) || fail "Nomad's client needs root"
if [[ ${ISOLATED_PID-} != "$$" ]]; then
    ISOLATED_PID=$$ exec unshare --net "$BASH" "$0" "$@"
fi
ip link set lo up
json_test 'map(.ifname) == ["lo"]' ip -json link show up || fail "the network is not loopback alone"

# The daemons run as nobody, who may not be able to read the build.
cd "$(mktemp -d)"
trap clean_up EXIT
mkdir -p bin lib/tickwire/games
cp "$programs/tickwired" bin
cp "$programs/../lib/tickwire/games/arena.so" lib/tickwire/games
chmod -R a+rX bin lib
chmod a+x .
PATH=$programs:$PATH

start_agent
test_matches
test_world
say "All went as it should"
