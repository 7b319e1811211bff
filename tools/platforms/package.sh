#!/usr/bin/env bash
# Makes the self-contained client library for a platform, as the folder and the zip
# build/platforms/tickwire-client-TARGET: package.sh TARGET [CMAKE_OPTION]...
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/common.sh
source tools/common.sh

target=${1-}
case $target in
windows-x86_64) compiler=(gcc-mingw-w64-x86-64-win32 lld) ;;
linux-arm64) compiler=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross) ;;
linux-x86_64) compiler=(gcc libc6-dev) ;;
*)
    echo "Usage: $0 windows-x86_64|linux-arm64|linux-x86_64 [CMAKE_OPTION]..." >&2
    exit 2
    ;;
esac
install_missing cmake ninja-build dpkg-dev "${compiler[@]}"
tools/fetch-sources.sh build/sources libsodium msgpack-c

say "Building the client for $target"
name=tickwire-client-$target
build=build/platforms/$target package=$PWD/build/platforms/$name
cmake -B "$build" -G Ninja --log-level=WARNING --toolchain "$PWD/tools/platforms/$target.cmake" \
    -D TICKWIRE_CLIENT_ONLY=ON -D TICKWIRE_SELF_CONTAINED=ON -D CMAKE_INSTALL_LIBDIR=lib \
    -D CMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' "${@:2}" >/dev/null
cmake --build "$build" -- --quiet
rm -rf "$package" "$package.zip"
cmake --install "$build" --prefix "$package" --strip >/dev/null

# MinGW writes an import library in a form of its own. This is Microsoft's, which all linkers read.
if [[ $target == windows-* ]]; then
    lld-link "/def:$build/client_lib/tickwire_client_shared.def" /machine:x64 \
        "/out:$package/lib/tickwire_client.lib"
fi

cmake -E chdir build/platforms cmake -E tar cf "$name.zip" --format=zip "$name"
say "Made build/platforms/$name.zip"
