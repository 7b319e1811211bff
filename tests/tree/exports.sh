#!/usr/bin/env bash
# Checks that a library or program offers what its headers declare, and nothing else of ours:
# exports.sh FILE HEADER...
set -euo pipefail

file=$1
shift
[[ $file == *.a ]] && table=--extern-only || table=--dynamic

# The game, and not its host, offers tw_game_description.
declared() {
    cat "$@" | tr '\n' ' ' | grep -oP '\bTW_API [\w *]*?\Ktw_\w+(?=[(;\[])' |
        grep -vx tw_game_description | sort -u
}

# Names with an underscore first, or a version, belong to the toolchain and the C library.
offered() {
    nm "$table" --defined-only --format=just-symbols "$file" |
        grep -vE '^$|^_|@|^data_start$' | sort -u
}

[[ $(declared "$@") ]]
diff --label declared --label offered -U 0 <(declared "$@") <(offered)
