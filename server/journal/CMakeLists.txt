# From the bottom up: a file calls only those before it.
tickwire_layer(journal SOURCES record.c secrets.c USES tickwire_wire PkgConfig::sodium)
