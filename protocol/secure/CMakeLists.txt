tickwire_layer(secure SOURCES key_exchange.c cipher.c USES tickwire_wire ${TICKWIRE_SODIUM})
