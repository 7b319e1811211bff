#!/bin/sh
# Writes a WebAssembly module as a JavaScript one, which every bundler and server can carry with no
# set-up. It is compressed first, because base64 compresses badly: embed.sh IN.wasm OUT.js
set -eu
mkdir -p "$(dirname "$2")"
printf "export default '%s';\n" "$(gzip -9n <"$1" | base64 | tr -d '\n')" >"$2"
