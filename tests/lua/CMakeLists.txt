if(NOT TARGET PkgConfig::luajit)
    return()
endif()

# The loader finds a library by its name in ../lib/tickwire/games, as seen from the test.
tickwire_game(counter_library SOURCES counter_library.c)

# On a virtual clock. The binding finds the client's functions in the test itself.
tickwire_test(lua SOURCES binding_test.c errors_test.c hosted.c script_test.c
    $<TARGET_OBJECTS:tickwire_client_core>
    USES tickwire_loader tickwire_rig tickwire_test_interpreter tickwire_test_support)
tickwire_host_games(test_lua)
add_dependencies(test_lua game_counter_library)

tickwire_test(lua_edits SOURCES ../examples/edits_test.c example_in_lua.c hosted.c
    USES tickwire_loader tickwire_rig tickwire_test_interpreter)
tickwire_host_games(test_lua_edits)

tickwire_test(lua_daemon SOURCES daemon_test.c
    USES tickwire_client tickwire_test_interpreter tickwire_test_support)
add_dependencies(test_lua_daemon tickwired tickwire-bot tickwire_client_shared game_arena)

tickwire_game(versioned_library SOURCES versioned_library.c)
tickwire_test(lua_migrate SOURCES migrate_test.c
    USES tickwire_test_interpreter tickwire_test_support)
add_dependencies(test_lua_migrate tickwired game_versioned_library)
