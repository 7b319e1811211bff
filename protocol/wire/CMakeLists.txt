tickwire_layer(wire SOURCES control.c features.c handshake.c join.c link.c message.c redirect.c
    USES tickwire_schema ${TICKWIRE_MSGPACK})
