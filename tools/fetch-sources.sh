#!/usr/bin/env bash
# Unpacks Debian source packages as FOLDER/PACKAGE, unless they are there already:
# fetch-sources.sh FOLDER PACKAGE...
# It asks the machine's own archives, through a private copy of apt's lists, and installs nothing.
set -euo pipefail

mkdir -p "$1"
cd "$1"
missing=()
for package in "${@:2}"; do
    [[ -d $package ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "==> Fetching the sources of ${missing[*]}" >&2
private=$(mktemp -d "$PWD/apt.XXXXXX")
trap 'rm -rf "$private"' EXIT
mkdir -p "$private"/{parts,lists/partial,cache}

shopt -s nullglob
for list in /etc/apt/*.list /etc/apt/sources.list.d/*.{list,sources}; do
    sed -E -e '/^deb-src/d' -e 's/^deb\s/deb-src /' -e 's/^Types:.*/Types: deb-src/' "$list" \
        >"$private/parts/${list##*/}"
done

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$private/parts" \
        -o Dir::State::Lists="$private/lists" -o Dir::Cache="$private/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@" >>"$private/log" 2>&1
}

# An archive without sources fails the update, though the others may have all that is needed.
private_apt update || true
for package in "${missing[@]}"; do
    mkdir "$private/$package"
    if ! (cd "$private/$package" && private_apt source --only-source "$package"); then
        cat "$private/log" >&2
        exit 1
    fi
    mv "$private/$package"/*/ "$package"
done
