pkg_check_modules(enet REQUIRED IMPORTED_TARGET GLOBAL libenet)

tickwire_layer(enet SOURCES enet_reordering.c enet_transport.c USES tickwire_wire PkgConfig::enet)
