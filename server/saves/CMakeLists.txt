# From the bottom up: a file calls only those before it.
tickwire_layer(saves
    SOURCES checksum.c migration.c migration_apply.c retained.c retained_items.c zero_runs.c
        capture.c save.c sources.c restore_values.c restore_pairs.c restore.c directory.c
    USES tickwire_ecs tickwire_codec PkgConfig::sodium)
target_compile_definitions(tickwire_saves PRIVATE _DEFAULT_SOURCE)
