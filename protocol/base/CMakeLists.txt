tickwire_layer(base SOURCES array.c error.c text.c USES m)
target_include_directories(tickwire_base PUBLIC ../include)
