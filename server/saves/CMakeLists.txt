tickwire_layer(saves SOURCES capture.c checksum.c element.c layout.c migration.c restore.c save.c
    directory.c
    USES tickwire_ecs tickwire_wire PkgConfig::sodium)
target_compile_definitions(tickwire_saves PRIVATE _DEFAULT_SOURCE)
