pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET GLOBAL gnutls)
# Debian's wslay has no pkg-config file.
find_library(WSLAY_LIBRARY wslay REQUIRED)

# From the bottom up: a file calls only those before it.
tickwire_layer(websocket SOURCES byte_queue.c tcp_stream.c upgrade.c framing.c
    USES tickwire_wire PkgConfig::gnutls PkgConfig::sodium ${WSLAY_LIBRARY})
target_compile_definitions(tickwire_websocket PRIVATE _GNU_SOURCE)
