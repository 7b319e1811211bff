# The service alone. These tests hold for any database, and a backend says which one they use.
tickwire_layer(store_tests
    SOURCES fixture.c values_test.c leaderboard_test.c scheduling_test.c guests_test.c
    USES tickwire_store tickwire_test_support)
target_compile_options(tickwire_store_tests PUBLIC -Wno-missing-field-initializers) # for short steps
target_compile_definitions(tickwire_store_tests PUBLIC
    VERSION_1_STORE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.sqlite")

tickwire_test(store SOURCES $<TARGET_OBJECTS:tickwire_store_tests> backend_sqlite.c disk_test.c
    USES tickwire_store_tests)
if(TICKWIRE_POSTGRES)
    tickwire_test(store_postgres POSTGRES JOBS 4
        SOURCES $<TARGET_OBJECTS:tickwire_store_tests>
            backend_postgres.c sharing_test.c outage_test.c import_test.c
        USES tickwire_store_tests)
    add_dependencies(test_store_postgres tickwired)
endif()

tickwire_doc_source(manual_source store 0)
tickwire_game(manual_store SOURCES ${manual_source})

tickwire_game(keeper SOURCES keeper_game.c)
tickwire_test(store_daemon SOURCES daemon_test.c admin_test.c
    USES tickwire_client tickwire_test_api PkgConfig::sqlite)
if(TARGET PkgConfig::luajit)
    target_sources(test_store_daemon PRIVATE lua_test.c)
    target_link_libraries(test_store_daemon PRIVATE tickwire_test_interpreter)
endif()
add_dependencies(test_store_daemon game_keeper game_manual_store tickwire-ctl)
target_compile_definitions(test_store_daemon PRIVATE
    VERSION_1_STORE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.sqlite")
