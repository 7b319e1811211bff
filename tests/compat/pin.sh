#!/usr/bin/env bash
# For a release: records what today's build-test offers and stores, as pin.sh VERSION. The folder
# vVERSION must already have a game that uses what is new, and be the one that record_packets plays.
set -euo pipefail
version=${1:?a version, such as 1.2}
cd "$(dirname "$0")/../.."
folder=tests/compat/v$version

tests/compat/pin_headers.py "$version"
tests/commands/offered.py build-test/bin "$version"
build-test/tests/record_packets >"$folder/packets.txt"
mkdir "$folder/cards"
cp examples/cards/*.lua "$folder/cards"
PYTHONPATH=tests/support /usr/bin/python3 -B tests/compat/state_test.py build-test --make "$version"

cd "$folder"
sums=$(find . "../../commands/v$version" -type f ! -name SHA256SUMS | sort | xargs sha256sum)
echo "$sums" >SHA256SUMS
