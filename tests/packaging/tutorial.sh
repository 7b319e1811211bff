#!/usr/bin/env bash
# Follows docs/tutorial.md against an installation of a build: tutorial.sh BUILD
set -euo pipefail
page=$(dirname "$0")/../../docs/tutorial.md
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# blocks LANGUAGE: prints the page's code blocks in that language.
blocks() {
    sed -n "/^\`\`\`$1\b/,/^\`\`\`\$/{/^\`\`\`/!p}" "$page"
}

# column SCREEN MARK: where a client last drew the mark.
column() {
    tail -n 3 "$1" | grep -oP "\d+(?=H$2)" | tail -n 1
}

# Starts two clients. The walker has high latency and walks right; the watcher stands still.
# Each draws into the file of its name.
start_walk() {
    start_daemon tickwired --game dots/build/libdots.so
    rm -f keys finished && mkfifo keys && : >walker && : >watcher
    await test -e finished | dots/build/dots-client "$address" >watcher &
    watcher=$!
    dots/build/dots-client "$address" 600 <keys >walker &
    walker=$!
    exec 3>keys
    await grep -q 'Players: 2' walker
    await grep -q 'Players: 2' watcher
    printf d >&3
}

end_walk() {
    printf q >&3
    touch finished
    wait "$walker" || fail "the walker did not quit cleanly"
    wait "$watcher" || fail "the watcher did not quit cleanly"
    stop_daemon
}

walker_leads_by() {
    local own seen
    own=$(column walker @) && seen=$(column watcher o) && ((own > 31 && (own - seen) * $1 >= $1 * $1))
}

quietly cmake --install "$1" --prefix "$PWD/prefix"
PATH=$PWD/prefix/bin:$PATH
cp -r prefix/share/doc/tickwire/examples/minimal dots

while IFS= read -r line; do
    grep -qxF -- "$line" dots/*.[ch] || fail "the page shows a line that the example lacks: $line"
done < <(blocks c)

quietly cmake -S dots -B dots/build
quietly cmake --build dots/build
start_walk
await walker_leads_by -2
end_walk

blocks diff | quietly patch -d dots -p1 --fuzz 0
quietly cmake --build dots/build
start_walk
await walker_leads_by 2
end_walk
