tickwire_layer(codec
    SOURCES audit.c bits.c blend.c block.c catalog.c event.c event_queue.c input_history.c layout.c leaf.c
        packet.c quat.c record.c trajectory_code.c version.c welcome.c
    USES tickwire_wire)
