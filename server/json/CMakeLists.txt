tickwire_layer(json SOURCES document.c struct_json.c USES tickwire_schema PkgConfig::jansson)
target_compile_definitions(tickwire_json PUBLIC _POSIX_C_SOURCE=200809L)
