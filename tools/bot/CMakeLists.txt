tickwire_layer(descriptors SOURCES descriptors.c USES tickwire_cli)
