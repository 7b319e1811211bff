# From the bottom up: a file calls only those before it.
tickwire_layer(cli SOURCES clock.c descriptors.c log.c ini.c option_value.c options.c option_sources.c
    USES tickwire_base PkgConfig::jansson)
target_compile_definitions(tickwire_cli
    PUBLIC _POSIX_C_SOURCE=200809L
    PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")
