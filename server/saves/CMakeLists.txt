# From the bottom up: a file calls only those before it.
tickwire_layer(saves SOURCES checksum.c capture.c save.c migration.c restore.c directory.c
    USES tickwire_ecs tickwire_codec PkgConfig::sodium)
target_compile_definitions(tickwire_saves PRIVATE _DEFAULT_SOURCE)
