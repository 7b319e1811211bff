tickwire_layer(calls SOURCES call.c store_call.c USES tickwire_ecs tickwire_wire)
