tickwire_game(crash SOURCES crash_game.c)
tickwire_game(probe SOURCES probe_game.c)
tickwire_game(too_new SOURCES too_new_game.c)
tickwire_game(ledger SOURCES ledger_game.c)
foreach(edition 2 3)
    tickwire_game(ledger_${edition} SOURCES ledger_game.c)
    target_compile_definitions(game_ledger_${edition} PRIVATE EDITION=${edition})
endforeach()

tickwire_layer(test_ledger SOURCES fixture.c USES tickwire_test_support)
add_dependencies(tickwire_test_ledger tickwired game_ledger)

tickwire_test(daemon
    SOURCES crash_test.c operating_test.c pacer_test.c reloading_test.c saving_test.c
        sessions_test.c startup_test.c stopping_test.c
    USES tickwire_hosting tickwire_test_ledger)
add_dependencies(test_daemon game_crash game_ledger_2 game_ledger_3 game_probe game_too_new
    tickwire_client_shared)

file(GLOB game_headers CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/*.h
    ${PROJECT_SOURCE_DIR}/server/*/include/tickwire/*.h)
list(FILTER game_headers EXCLUDE REGEX /server/harness/include/)
add_test(NAME exports_of_tickwired
    COMMAND ${PROJECT_SOURCE_DIR}/tests/tree/exports.sh $<TARGET_FILE:tickwired> ${game_headers})

tickwire_game(callbacks SOURCES callbacks_game.c)
tickwire_test(callbacks SOURCES callbacks_test.c USES tickwire_test_support)
add_dependencies(test_callbacks tickwired game_callbacks tickwire-ctl)
