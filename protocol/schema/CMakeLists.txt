# From the bottom up: a file calls only those before it.
tickwire_layer(schema SOURCES description.c scalar.c list.c path.c field.c USES tickwire_base)
target_include_directories(tickwire_schema PUBLIC ../include)
