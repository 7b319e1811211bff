tickwire_layer(client_transport SOURCES connections.c options.c transport.c
    USES tickwire_client_core tickwire_carrier)
