# shellcheck shell=bash
# What tools/dev and the scripts behind it share.

say() {
    printf '==> %s\n' "$*" >&2
}

install_missing() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "Not a Debian system; assuming that it has the likes of: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable source fails the update, though the rest may have all that is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_from_conda FOLDER PACKAGE [OPTION]...: for a program that Debian lacks.
install_from_conda() {
    [[ ! -d $1/conda-meta ]] || return 0
    if ! command -v micromamba >/dev/null; then
        say "$2 comes from conda-forge, and micromamba is not installed"
        return 1
    fi
    say "Installing $2 in $1"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# Puts dotnet on the path, unless one is there.
use_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
    ! command -v dotnet >/dev/null || return 0
    install_from_conda "$PWD/build/platforms/dotnet" dotnet-sdk=10
    export DOTNET_ROOT=$PWD/build/platforms/dotnet/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
}
