#!/usr/bin/env bash
# Compiles all that is above the transport interface for WebAssembly, which has no sockets and 32-bit
# pointers: webassembly.sh ROOT
set -euo pipefail
cd "$1"

# The libraries' headers, without the host's C library beside them.
headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT
for library in msgpack sodium; do
    header=$(echo "#include <$library.h>" | cc -xc -M - | grep -oP "/\S*include/$library\.h")
    ln -s "$header" "${header%.h}" "$headers"
done

clang --target=wasm32-wasi -std=c11 -D_POSIX_C_SOURCE=200809L -fsyntax-only \
    -Wall -Wconversion -Werror -isystem "$headers" -I . -I protocol/include -I client_lib/include \
    common/base/*.c protocol/{schema,wire,secure,codec}/*.c client_lib/{core,connection}/*.c \
    server/connection/*.c
