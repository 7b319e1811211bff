tickwire_layer(codec
    SOURCES audit.c bits.c block.c catalog.c layout.c leaf.c packet.c quat.c record.c
        trajectory_code.c version.c welcome.c
    USES tickwire_wire)
