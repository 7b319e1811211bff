tickwire_layer(calls SOURCES call.c USES tickwire_ecs tickwire_wire)
