pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET GLOBAL gnutls)

# From the bottom up: a file calls only those before it.
tickwire_layer(web
    SOURCES self_signed.c certificates.c origins.c
    USES tickwire_net PkgConfig::gnutls)
