tickwire_layer(schema SOURCES description.c field.c USES tickwire_base)
