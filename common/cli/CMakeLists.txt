find_package(Threads REQUIRED)

# From the bottom up: a file calls only those before it.
tickwire_layer(cli
    SOURCES clock.c descriptors.c installation.c media_type.c output_queue.c standard_streams.c log.c ini.c
        option_value.c options.c option_sources.c
    USES tickwire_base PkgConfig::jansson Threads::Threads)
target_compile_definitions(tickwire_cli
    PUBLIC _POSIX_C_SOURCE=200809L
    PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")
