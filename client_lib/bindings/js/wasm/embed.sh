#!/bin/sh
# Writes a WebAssembly module as a JavaScript one, which every bundler and server can carry with no
# set-up: embed.sh IN.wasm OUT.js
set -eu
mkdir -p "$(dirname "$2")"
printf "export default '%s';\n" "$(base64 <"$1" | tr -d '\n')" >"$2"
