# The service alone. All but disk_test.c hold for any database: backend.c says which one they use.
tickwire_test(store
    SOURCES backend.c fixture.c values_test.c leaderboard_test.c scheduling_test.c disk_test.c
    USES tickwire_store tickwire_test_support)
target_compile_options(test_store PRIVATE -Wno-missing-field-initializers) # for short steps

tickwire_game(keeper SOURCES keeper_game.c)
tickwire_test(store_daemon SOURCES daemon_test.c
    USES tickwire_client tickwire_test_api PkgConfig::sqlite)
add_dependencies(test_store_daemon game_keeper)
target_compile_definitions(test_store_daemon PRIVATE
    VERSION_1_STORE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.sqlite")
