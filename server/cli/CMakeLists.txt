tickwire_layer(cli SOURCES clock.c log.c option_value.c options.c USES tickwire_base)
target_compile_definitions(tickwire_cli
    PUBLIC _POSIX_C_SOURCE=200809L
    PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")
