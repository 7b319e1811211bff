tickwire_layer(client_core
    SOURCES access.c client.c clock.c column.c exchange.c input_buffer.c joining.c mirror.c pieces.c
        predictor.c receipts.c reports.c snapshots.c stage.c stage_columns.c verifier.c
    USES tickwire_codec)
target_include_directories(tickwire_client_core PUBLIC ../include)
