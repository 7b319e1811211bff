pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

tickwire_layer(secure SOURCES credential.c exchange.c seal.c USES tickwire_wire PkgConfig::sodium)
