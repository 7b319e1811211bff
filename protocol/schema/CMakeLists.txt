tickwire_layer(schema SOURCES description.c field.c USES tickwire_base)
target_include_directories(tickwire_schema PUBLIC ../include)
