tickwire_layer(client_core
    SOURCES access.c client.c column.c mirror.c pieces.c receipts.c snapshots.c verifier.c
    USES tickwire_codec)
target_include_directories(tickwire_client_core PUBLIC ../include)
