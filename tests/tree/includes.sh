#!/usr/bin/env bash
# Checks that dependencies point one way, and that the core has no I/O: includes.sh ROOT
set -euo pipefail
cd "$1"

# What each folder may include directly. It may also include whatever those may.
declare -rA BENEATH=(
    [common]=''
    [protocol]='common'
    [client_lib]='protocol'
    [server/ecs]='protocol'
    [server/workers]='server/ecs'
    [server/spatial]='server/ecs'
    [server/saves]='server/ecs'
    [server/replication]='server/spatial'
    [server/json]='protocol'
    [server/journal]='protocol'
    [server/rules]='server/json'
    [server/directory]='server/json'
    [server/calls]='server/ecs server/json'
    [server/services]='server/calls'
    [server/store]='server/directory server/services'
    [server/session]='server/replication server/calls'
    [server/loader]='server/session server/rules'
    [server/connection]='protocol'
    [server/net]='server/connection'
    [server/web]='server/net'
    [server/hosting/config.h]='server/net server/services'
    [server/hosting/runner]='server/hosting/config.h server/journal server/loader server/saves server/store'
    [server/hosting/manager.h]='server/hosting/runner'
    [server/hosting/replay]='server/hosting/runner'
    [server/hosting/host]='server/hosting/manager.h server/hosting/replay server/workers'
    [server/hosting/fleet]='server/hosting/host'
    [server/hosting/finding]='server/hosting/fleet'
    [server/hosting/scheduling]='server/hosting/finding'
    [server/hosting/transfers]='server/hosting/scheduling'
    [server/hosting]='server/hosting/transfers'
    [server/admin]='server/hosting'
    [server/harness]='server/hosting client_lib'
    [server/daemon]='server/admin server/web'
)

reaches() {
    local next
    [[ $1 == "$2" ]] && return
    for next in ${BENEATH[$1]}; do
        reaches "$next" "$2" && return
    done
    return 1
}

# Sets $folder to the smallest part of the tree that holds the path.
find_folder() {
    folder=$1
    while [[ ! -v BENEATH[$folder] && $folder == */* && ${folder%/*} != server ]]; do
        folder=${folder%/*}
    done
}

declare -A public_headers
for path in {protocol,client_lib,server/*}/include/tickwire/*.h; do
    public_headers[${path#*/include/}]=$path
done

checked=0 status=0
while IFS=: read -r file directive; do
    header=${directive#*[\"<]}
    header=${header%%[\">]*}
    find_folder "$file" && from=$folder
    find_folder "${public_headers[$header]-$header}" && to=$folder
    if [[ ! -v BENEATH[$from] ]]; then
        echo "$from has no place in the order; give it one in $0"
        status=1
    elif ! reaches "$from" "$to"; then
        echo "$file includes $header, but $from may not depend on $to"
        status=1
    fi
    checked=$((checked + 1))
done < <(grep -rE --include='*.[ch]' '^#include ("|<tickwire/)' common protocol client_lib server)

# The parts that the simulation runs get their bytes and their time as arguments.
if grep -rE --include='*.[ch]' --exclude-dir={udp,websocket,webtransport} \
    '^#include (<(enet/|uv\.h|time\.h|unistd\.h|sys/)|"(protocol/(udp|websocket|webtransport)|common/cli)/)' \
    common/base protocol client_lib/{core,connection} \
    server/{calls,connection,directory,ecs,json,spatial,replication,session}; then
    echo "these parts may touch no socket, clock or file"
    status=1
fi

echo "$checked includes checked"
((checked > 0)) && exit "$status"
