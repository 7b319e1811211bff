tickwire_layer(calls
    SOURCES call.c game_message.c store_call.c character_call.c handoff.c directory_call.c
    USES tickwire_ecs tickwire_wire)
