# From the bottom up: a file calls only those before it.
tickwire_layer(codec
    SOURCES
        # Structs as words.
        bits.c quat.c leaf.c conversion.c match.c layout_build.c layout.c blend.c catalog.c
        version.c validate.c
        # Words as bits, in unreliable packets.
        trajectory_code.c vector_code.c quat_code.c block.c record_writer.c record_reader.c
        packet.c input_history.c
        # Reliable messages, in MessagePack.
        event.c event_queue.c audit.c attributes.c welcome.c request.c payload.c
    USES tickwire_schema tickwire_wire)
