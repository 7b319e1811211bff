pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)
if(TICKWIRE_POSTGRES)
    pkg_check_modules(libpq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)
    set(postgres_sources database/postgres_link.c database/postgres.c)
else()
    set(postgres_sources database/postgres_absent.c)
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(store
    SOURCES
        database/database.c
        database/sqlite.c
        ${postgres_sources}
        database/transaction.c
        database/schema.c
        database/address.c
        database/import.c
        operations/job.c
        operations/ranking.c
        operations/values.c
        operations/guests.c
        operations/saves.c
        operations/owners.c
        operations/daemons.c
        operations/characters.c
        operations/listings.c
        operations/match_queue.c
        operations/routing.c
        operations/operations.c
        fair_queue.c
        group.c
        store.c
    USES tickwire_directory tickwire_json tickwire_services PkgConfig::sqlite)
target_compile_definitions(tickwire_store PRIVATE _GNU_SOURCE)
if(TICKWIRE_POSTGRES)
    target_link_libraries(tickwire_store PRIVATE PkgConfig::libpq)
endif()
