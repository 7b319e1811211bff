tickwire_layer(schema SOURCES description.c USES tickwire_base)
