tickwire_layer(base SOURCES address.c array.c error.c text.c USES m)
target_include_directories(tickwire_base PUBLIC ../include)
