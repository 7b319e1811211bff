#!/usr/bin/env bash
# Makes the Godot addon, as the folder and the zip build/platforms/tickwire-godot.
# $GODOT names a Godot to take the header from. Without it, this unpacks one.
set -euo pipefail
[[ ${GODOT-} != */* ]] || GODOT=$(realpath "$GODOT") # it is run from another folder
cd "$(dirname "$0")/../.."
# shellcheck source=tools/common.sh
source tools/common.sh

if [[ ! ${GODOT-} ]]; then
    tools/platforms/fetch-godot.sh build/platforms/godot
    GODOT=$PWD/build/platforms/godot/godot
fi
headers=$PWD/build/platforms/godot-headers
if [[ ! -f $headers/gdextension_interface.h ]]; then
    mkdir -p "$headers"
    (cd "$headers" && "$GODOT" --headless --dump-gdextension-interface >/dev/null)
fi

package=build/platforms/tickwire-godot
addon=$package/addons/tickwire
rm -rf "$package" "$package.zip"
mkdir -p "$package/addons"
cp -r client_lib/bindings/godot/addon "$addon"
for target in linux-x86_64 windows-x86_64; do
    tools/platforms/package.sh "$target" -D TICKWIRE_GODOT_HEADERS="$headers" "$@"
    install -D -m 644 -t "$addon/bin/$target" "build/platforms/$target"/lib/*tickwire_godot.*
done
cp -r build/platforms/tickwire-client-linux-x86_64/licenses "$addon"

cmake -E chdir "$package" cmake -E tar cf ../tickwire-godot.zip --format=zip addons
say "Made $package.zip"
