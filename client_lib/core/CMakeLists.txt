# From the bottom up: a file calls only those before it.
tickwire_layer(client_core
    SOURCES ack_window.c fragments.c partial_records.c clock.c misfits.c input_buffer.c mirror.c
        verifier.c column.c render_state.c render_values.c event_channel.c predictor.c glide.c
        validate.c download.c stand_ins.c join.c snapshots.c outgoing.c client.c api.c
    USES tickwire_codec)
target_include_directories(tickwire_client_core PUBLIC ../include)
