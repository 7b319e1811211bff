pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)
if(TICKWIRE_POSTGRES)
    pkg_check_modules(libpq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)
    set(postgres_sources postgres_link.c postgres.c)
else()
    set(postgres_sources postgres_absent.c)
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(store
    SOURCES
        database.c
        sqlite.c
        ${postgres_sources}
        transaction.c
        schema.c
        address.c
        import.c
        job.c
        ranking.c
        values.c
        guests.c
        saves.c
        owners.c
        daemons.c
        characters.c
        listings.c
        match_queue.c
        routing.c
        operations.c
        fair_queue.c
        group.c
        store.c
    USES tickwire_directory tickwire_json tickwire_services PkgConfig::sqlite)
target_compile_definitions(tickwire_store PRIVATE _GNU_SOURCE)
if(TICKWIRE_POSTGRES)
    target_link_libraries(tickwire_store PRIVATE PkgConfig::libpq)
endif()
