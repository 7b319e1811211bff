# From the bottom up: a file calls only those before it.
tickwire_layer(schema SOURCES description.c scalar.c path.c USES tickwire_base)
target_include_directories(tickwire_schema PUBLIC ../include)
