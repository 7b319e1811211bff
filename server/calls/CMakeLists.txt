tickwire_layer(calls
    SOURCES call.c post.c store_call.c character_call.c handoff.c
    USES tickwire_ecs tickwire_wire)
