#!/usr/bin/env bash
# Builds with sanitizers, and runs ctest with the arguments.
# shellcheck source=tools/jobs/common.sh
source "$(dirname "$0")/common.sh"

# get_nginx FOLDER: unpacks the program. Installing its package would also start it on port 80.
get_nginx() {
    [[ ! -x /usr/sbin/nginx && ! -d $1/usr ]] && command -v apt-get >/dev/null || return 0
    say "Unpacking nginx in $1"
    mkdir -p "$1"
    (cd "$1" && apt-get download -qq nginx && dpkg-deb -x nginx_*.deb .)
}

install_missing "${TEST_PACKAGES[@]}"
install_npm
prepare_browser_client
tools/fetch-blockly.sh build/sources
build test
get_nginx build-test/nginx
get_postgres build-test/postgres
# Many tests spend their time waiting for a daemon or a browser.
ctest --preset test --parallel "$((2 * $(nproc)))" "$@"
