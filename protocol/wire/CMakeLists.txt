tickwire_layer(wire SOURCES handshake.c link.c mailbag.c message.c USES tickwire_schema PkgConfig::msgpack)
