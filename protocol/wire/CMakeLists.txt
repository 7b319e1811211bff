tickwire_layer(wire SOURCES handshake.c link.c message.c control.c USES tickwire_schema PkgConfig::msgpack)
