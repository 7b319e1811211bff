tickwire_game(probe SOURCES probe_game.c)
tickwire_game(too_new SOURCES too_new_game.c)

tickwire_test(daemon SOURCES pacer_test.c sessions_test.c startup_test.c
    USES tickwire_rooms tickwire_test_support)
add_dependencies(test_daemon tickwired game_probe game_too_new tickwire_client_shared)

file(GLOB game_headers CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/*.h
    ${PROJECT_SOURCE_DIR}/server/*/include/tickwire/*.h)
add_test(NAME exports_of_tickwired
    COMMAND ${PROJECT_SOURCE_DIR}/tests/tree/exports.sh $<TARGET_FILE:tickwired> ${game_headers})
