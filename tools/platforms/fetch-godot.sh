#!/usr/bin/env bash
# Makes FOLDER/godot, which runs Godot 4, unless it is there already: fetch-godot.sh FOLDER
# Debian 12 has no Godot 4. So this unpacks the unstable suite's, with the libraries that it needs.
# It asks the machine's own archive, through a private copy of apt's lists, and installs nothing.
set -euo pipefail

mkdir -p "$1"
cd "$1"
[[ ! -x godot ]] || exit 0

echo "==> Unpacking Godot in $1" >&2
private=$(mktemp -d "$PWD/apt.XXXXXX")
trap 'rm -rf "$private"' EXIT
mkdir -p "$private"/{lists/partial,cache/archives/partial}
: >"$private/status"

# shellcheck disable=SC2016 # apt expands it
archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive unstable main" \
    >"$private/sources.list"

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$private/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$private/lists" -o Dir::State::Status="$private/status" \
        -o Dir::Cache="$private/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

private_apt update
private_apt install --download-only --no-install-recommends godot
for package in "$private"/cache/archives/*.deb; do
    dpkg-deb --extract "$package" root
done

# It needs a newer C library than the machine's, and so that library's own loader.
cat >godot <<'SCRIPT'
#!/bin/sh
root=$(dirname "$(readlink -f "$0")")/root
libraries=$root/usr/lib/$(uname -m)-linux-gnu
exec "$libraries"/ld-linux*.so.? --library-path "$libraries:$libraries/pulseaudio" \
    "$root/usr/bin/godot" "$@"
SCRIPT
chmod +x godot
