#!/usr/bin/env bash
# Builds the client for other platforms and engines, and plays the scenarios through each against
# BUILD's daemon: check.sh BUILD [NAME]...    With --names for BUILD, it only checks the names.
# Each package is unpacked outside the checkout, and used from there. Exits with 1 if a check fails
# or cannot be run.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/common.sh
source tools/common.sh

# Each has a function check_NAME. It runs in a shell of its own, with an empty folder in $scratch.
readonly PLATFORMS=(windows arm64 linux clang_cl macos csharp lua_types godot)

fail() {
    say "$*"
    exit 1
}

# scenarios BINDING COMMAND...
scenarios() {
    tests/scenarios/run.py "$build" "tests/scenarios/$1/binding.toml" -- "${@:2}"
}

# unpack TARGET: makes its zip, and sets $package to a copy of what that holds.
unpack() {
    tools/platforms/package.sh "$1" -D TICKWIRE_WERROR=ON
    cmake -E chdir "$scratch" cmake -E tar xf "$PWD/build/platforms/tickwire-client-$1.zip"
    package=$scratch/tickwire-client-$1
}

# build_driver COMPILER PROGRAM [FLAG]...
build_driver() {
    "$1" -std=c11 -O1 -ffp-contract=off -I "$package/include" tests/scenarios/c/*.c -o "$2" \
        -L "$package/lib" -ltickwire_client "${@:3}"
}

# expect_only WHAT PATTERN: each line of the input matches. No input counts as one empty line.
expect_only() {
    local lines
    lines=$(cat)
    ! grep -ivxE "$2" <<<"$lines" || fail "The library should not have the $1 above"
}

# expect_unfused OBJDUMP LIBRARY: a fused multiply-add would round otherwise than the server does.
expect_unfused() {
    "$1" --disassemble "$2" >"$scratch/code"
    ! grep -E '\sv?fn?m(add|sub|la|ls)' "$scratch/code" || fail "The library has fused instructions"
}

# check_elf TARGET TRIPLE [EMULATOR]...
check_elf() {
    unpack "$1"
    local library=$package/lib/libtickwire_client.so
    "$2-nm" --dynamic --defined-only --format=just-symbols "$library" | expect_only exports 'tw_\w+'
    "$2-objdump" -p "$library" | awk '$1 == "NEEDED" { print $2 }' |
        expect_only dependencies '(libc|libm|ld-linux-[a-z0-9-]+)\.so\.[0-9]'
    expect_unfused "$2-objdump" "$library"
    build_driver "$2-gcc" "$scratch/driver" -Wl,-rpath,"$package/lib"
    scenarios c "${@:3}" "$scratch/driver"
}

check_linux() {
    check_elf linux-x86_64 x86_64-linux-gnu
}

check_arm64() {
    install_missing qemu-user
    check_elf linux-arm64 aarch64-linux-gnu qemu-aarch64 -L /usr/aarch64-linux-gnu
}

# Wine gets a folder of its own, and no Mono, browser, menu entries or display.
start_wine() {
    install_missing wine wine64
    export WINEPREFIX=$PWD/build/platforms/wine WINEDEBUG=-all DISPLAY=
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=d'
    mkdir -p "$WINEPREFIX"
    wineserver --persistent=30
    trap 'wineserver --kill || true' EXIT # only the server of that folder, if it still runs
    wine wineboot &>"$scratch/wineboot.log" || fail "Wine does not start: $(<"$scratch/wineboot.log")"
}

check_windows() {
    install_missing clang-tools-14
    unpack windows-x86_64
    x86_64-w64-mingw32-objdump -p "$package/bin/tickwire_client.dll" >"$scratch/headers"
    sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/.*\] \(\w*\)$/\1/p' "$scratch/headers" | tail -n +2 |
        expect_only exports 'tw_\w+'
    sed -n 's/.*DLL Name: //p' "$scratch/headers" |
        expect_only dependencies '(kernel32|advapi32|ws2_32|msvcrt)\.dll'

    start_wine
    build_driver x86_64-w64-mingw32-gcc "$package/bin/driver.exe"
    scenarios c wine "$package/bin/driver.exe"

    say "A program from clang-cl and lld-link, which follow Microsoft's rules"
    clang-cl-14 /nologo /c /std:c11 /W4 /WX /GS- /Zl /clang:-ffreestanding /I "$package/include" \
        "/Fo$scratch/abi.obj" -- tests/platforms/microsoft_abi.c
    lld-link /entry:start /subsystem:console /opt:ref "/out:$package/bin/abi.exe" \
        "$scratch/abi.obj" "$package/lib/tickwire_client.lib"
    wine "$package/bin/abi.exe" || fail "It exited with $?"

    say "The minimal example, in a console"
    cmake -S "$package/examples/minimal" -B "$scratch/dots" -G Ninja -D CMAKE_PREFIX_PATH="$package" \
        --toolchain "$PWD/tools/platforms/windows-x86_64.cmake" >/dev/null
    cmake --build "$scratch/dots" -- --quiet
    local headers=({protocol,server/*}/include)
    cc -shared -fPIC "${headers[@]/#/-I}" examples/minimal/game.c -o "$scratch/dots.so" -lm
    tests/platforms/console_test.py "$build" "$scratch/dots.so" wine "$scratch/dots/dots-client.exe"
}

# compile_with TOOLCHAIN TARGET: with a compiler whose programs cannot be run here.
compile_with() {
    install_missing cmake ninja-build dpkg-dev llvm-14
    tools/fetch-sources.sh build/sources libsodium msgpack-c
    cmake -B "build/platforms/$1" -G Ninja --toolchain "$PWD/tests/platforms/$1.cmake" \
        -D TICKWIRE_CLIENT_ONLY=ON -D TICKWIRE_SELF_CONTAINED=ON -D TICKWIRE_WERROR=ON >/dev/null
    cmake --build "build/platforms/$1" --target "$2" -- --quiet
}

check_clang_cl() {
    install_missing clang-tools-14 lld mingw-w64-x86-64-dev
    compile_with clang-cl tickwire_client
    expect_unfused llvm-objdump-14 build/platforms/clang-cl/lib/tickwire_client_static.lib
}

check_macos() {
    local zig=$PWD/build/platforms/zig library=build/platforms/zig-macos/lib/libtickwire_client.dylib
    install_from_conda "$zig" zig=0.15
    PATH=$zig/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$zig/cache compile_with zig-macos tickwire_client_shared
    llvm-nm-14 --extern-only --defined-only --format=just-symbols "$library" |
        expect_only exports '_tw_\w+|__mh_dylib_header|___dso_handle'
    expect_unfused llvm-objdump-14 "$library"
}

python_test() {
    PYTHONPATH=tests/support /usr/bin/python3 -B "$1" "$build" "${@:2}"
}

# Packing also runs the SDK's analysers, with warnings as errors.
check_csharp() {
    use_dotnet
    tools/platforms/csharp.sh -D TICKWIRE_WERROR=ON
    cp build/platforms/csharp/* "$scratch"
    say "The NuGet package, on .NET"
    python_test tests/csharp/csharp_test.py "$scratch"/*.nupkg Scenarios Api Manual
    say "The Unity package, on Mono"
    python_test tests/csharp/csharp_test.py "$scratch"/*.tgz Unity

    say "The NuGet package, on .NET for Windows"
    local runtime=$PWD/build/platforms/dotnet-windows
    install_from_conda "$runtime" dotnet-runtime=10 --platform win-64 --no-deps
    start_wine
    # Wine loads no assembly without its mscoree, and has no ICU.
    WINEDLLOVERRIDES=${WINEDLLOVERRIDES#mscoree,} DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        WINDOWS_DOTNET=$runtime/dotnet/dotnet.exe \
        python_test tests/csharp/csharp_test.py "$scratch"/*.nupkg Scenarios Api
}

check_lua_types() {
    local server=$PWD/build/platforms/lua-language-server
    install_from_conda "$server" lua-language-server=3
    PATH=$server/bin:$PATH python_test tests/types/types_test.py LuaLanguageServer
}

# There is no Godot for Windows here, so that library is only inspected.
check_godot() {
    install_missing clang-tidy
    tools/platforms/godot.sh -D TICKWIRE_WERROR=ON
    clang-tidy -p build/platforms/linux-x86_64 --quiet client_lib/bindings/godot/engine/*.c
    local libraries=build/platforms/tickwire-godot/addons/tickwire/bin
    nm --dynamic --defined-only --format=just-symbols "$libraries"/linux-x86_64/*.so |
        expect_only exports tw_godot_initialize
    objdump -p "$libraries"/linux-x86_64/*.so | awk '$1 == "NEEDED" { print $2 }' |
        expect_only dependencies '(libc|libm|ld-linux-x86-64)\.so\.[0-9]'
    x86_64-w64-mingw32-objdump -p "$libraries"/windows-x86_64/*.dll >"$scratch/headers"
    grep -q '\] tw_godot_initialize$' "$scratch/headers" || fail "The DLL has no entry point"
    sed -n 's/.*DLL Name: //p' "$scratch/headers" |
        expect_only dependencies '(kernel32|advapi32|ws2_32|msvcrt)\.dll'
    tests/godot/godot_test.py "$build" "${GODOT-build/platforms/godot/godot}" \
        build/platforms/tickwire-godot.zip
}

names=("${@:2}")
((${#names[@]})) || names=("${PLATFORMS[@]}")
for name in "${names[@]}"; do
    [[ " ${PLATFORMS[*]} " == *" $name "* ]] ||
        fail "Unknown platform '$name'; there are ${PLATFORMS[*]}"
done
[[ ${1?the folder of a build is missing} != --names ]] || exit 0

build=$(realpath "$1")
scratches=$(mktemp -d)
trap 'rm -rf "$scratches"' EXIT
failed=()
for name in "${names[@]}"; do
    say "Checking $name"
    scratch=$scratches/$name
    mkdir "$scratch"
    # As the condition of an `if`, the function would go on after a failure.
    set +e
    (set -e; "check_$name")
    status=$?
    set -e
    ((status == 0)) || failed+=("$name")
done
((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
say "Passed: ${names[*]}"
