tickwire_layer(secure SOURCES credential.c key_exchange.c cipher.c USES tickwire_wire PkgConfig::sodium)
