#!/usr/bin/env bash
# Starts a match on Nomad, and prints what its players need to join it.
set -euo pipefail

readonly JOB=tickwire-match

usage() {
    cat <<'EOF'
Usage: dispatch.sh [--set KEY=VALUE]... [--timeout S] PLAYER...

Dispatches the job tickwire-match, waits until its daemon is ready, and prints one JSON object: the
job, the daemon's address and name, and a ticket for each player. It needs nomad, jq and
tickwire-ctl on the PATH, and finds the cluster as nomad does.

  --set KEY=VALUE   One of the game's settings
  --timeout S       Give up, and stop the job, after this long (default: 60)
EOF
}

refuse() {
    printf 'dispatch.sh: %s (see --help)\n' "$*" >&2
    exit 2
}

fail() {
    printf 'dispatch.sh: %s\n' "$*" >&2
    exit 1
}

settings=() players=() timeout=60
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    --set=* | --timeout=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --set) [[ ${2-} == ?*=* ]] || refuse "--set needs KEY=VALUE" && settings+=("$2") && shift ;;
    --timeout) timeout=${2-} && shift $(($# > 1)) ;;
    --) players+=("${@:2}") && break ;;
    -*) refuse "unknown option '$1'" ;;
    *) players+=("$1") ;;
    esac
    shift
done
[[ $timeout =~ ^[1-9][0-9]{0,5}$ ]] || refuse "--timeout needs a whole number of seconds"
((${#players[@]})) || refuse "name at least one player"
for program in nomad jq tickwire-ctl; do
    command -v "$program" >/dev/null || fail "$program is not on the PATH"
done

# Sets $name and $address once the daemon answers its readiness check.
is_ready() {
    local state
    read -r name state < <(nomad job allocs -json "$job" | jq -r '.[0] // {} | "\(.ID) \(.ClientStatus)"')
    if [[ $state == @(failed|complete|lost) ]]; then
        nomad alloc status -json "$name" | jq -r '.TaskStates[]?.Events[].DisplayMessage' >&2
        nomad alloc logs -stderr "$name" >&2
        fail "the daemon of $job did not start"
    fi
    [[ $state == running ]] &&
        nomad operator api "/v1/client/allocation/$name/checks" </dev/null |
        jq -e 'any(.[]; .Check == "ready" and .Status == "success")' >/dev/null &&
        address=$(nomad alloc status -json "$name" |
            jq -er '.AllocatedResources.Shared.Ports[] | select(.Label == "game") | "\(.HostIP):\(.Value)"')
}

# The secret goes through a pipe, so that it never appears in a file or on a command line.
tickets() {
    local player ticket
    for player in "${players[@]}"; do
        ticket=$(tickwire-ctl ticket --ticket-secret-file <(printf %s "$secret") --audience "$name" -- "$player") ||
            return
        player=$player ticket=$ticket jq -n '{ (env.player): env.ticket }'
    done
}

secret=$(nomad var get -item ticket_secret "nomad/jobs/$JOB") ||
    fail "cannot read ticket_secret from the variable nomad/jobs/$JOB"
job=$(nomad job dispatch -detach -meta "settings=$(jq -cn '$ARGS.positional' --args -- "${settings[@]}")" "$JOB" |
    sed -n 's/^Dispatched Job ID *= //p')

# Stops the job on any failure, because no player would know where to join it.
trap 'nomad job stop -detach "$job" >/dev/null' EXIT
until is_ready; do
    ((SECONDS < timeout)) || fail "$job was not ready in $timeout s; 'nomad job status $job' says why"
    sleep 0.2
done
issued=$(tickets)
jq -s --arg job "$job" --arg address "$address" --arg name "$name" \
    '{ $job, $address, $name, tickets: add }' <<<"$issued"
trap - EXIT
