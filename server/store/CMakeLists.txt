pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)

# From the bottom up: a file calls only those before it.
tickwire_layer(store
    SOURCES
        database.c
        sqlite.c
        schema.c
        job.c
        ranking.c
        values.c
        characters.c
        operations.c
        fair_queue.c
        group.c
        store.c
    USES tickwire_json tickwire_services PkgConfig::sqlite)
target_compile_definitions(tickwire_store PRIVATE _GNU_SOURCE)
