tickwire_layer(client_connection SOURCES options.c connection.c poll.c working_set.c
    USES tickwire_client_core tickwire_secure)
