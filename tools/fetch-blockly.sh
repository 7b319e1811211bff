#!/usr/bin/env bash
# Unpacks Blockly's npm package as FOLDER/blockly, unless it is there already: fetch-blockly.sh FOLDER
set -euo pipefail

readonly VERSION=12.5.1
readonly SHA256=94d5637de31dd262be56a5f3fe6874b2365df1dfc6667b63ad10ebd93ea50783

mkdir -p "$1"
cd "$1"
[[ ! -d blockly ]] || exit 0

echo "==> Fetching Blockly $VERSION" >&2
private=$(mktemp -d "$PWD/npm.XXXXXX")
trap 'rm -rf "$private"' EXIT
npm pack --silent --pack-destination "$private" "blockly@$VERSION" >/dev/null
sha256sum --check --quiet <<<"$SHA256  $private/blockly-$VERSION.tgz"
tar -xzf "$private/blockly-$VERSION.tgz" -C "$private"
mv "$private/package" blockly
