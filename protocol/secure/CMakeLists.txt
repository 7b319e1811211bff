tickwire_layer(secure SOURCES credential.c exchange.c seal.c USES tickwire_wire PkgConfig::sodium)
