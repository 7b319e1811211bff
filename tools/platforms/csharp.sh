#!/usr/bin/env bash
# Makes the NuGet package and the Unity package, with the native libraries, in
# build/platforms/csharp: csharp.sh [CMAKE_OPTION]...
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/common.sh
source tools/common.sh

declare -rA RUNTIMES=([windows-x86_64]=win-x64 [linux-x86_64]=linux-x64 [linux-arm64]=linux-arm64)

install_missing python3
use_dotnet
version=$(grep -oP '^project\(Tickwire VERSION \K\S+' CMakeLists.txt)
packages=$PWD/build/platforms/csharp work=$PWD/build/platforms/csharp-work
rm -rf "$packages" "$work"

for target in "${!RUNTIMES[@]}"; do
    tools/platforms/package.sh "$target" "$@"
    from=build/platforms/tickwire-client-$target library=lib/libtickwire_client.so
    [[ $target != windows-* ]] || library=bin/tickwire_client.dll
    install -D -m 644 -t "$work/native/runtimes/${RUNTIMES[$target]}/native" "$from/$library"
    cp -r "$from/licenses" "$work/native"
done

say "Packing the C# client"
dotnet pack client_lib/bindings/csharp/Tickwire.csproj --verbosity quiet --disable-build-servers \
    --artifacts-path "$work/dotnet" --output "$packages" \
    -property:Version="$version" -property:NativeFiles="$work/native"
tools/platforms/unity_package.py "$version" "$work/native" "$packages"
say "Made" "$packages"/*
