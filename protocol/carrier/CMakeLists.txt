pkg_check_modules(enet REQUIRED IMPORTED_TARGET GLOBAL libenet)

tickwire_layer(carrier SOURCES carrier.c USES tickwire_secure PkgConfig::enet)
