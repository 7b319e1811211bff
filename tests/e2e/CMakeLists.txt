tickwire_game(echo SOURCES echo_game.c)
tickwire_test(e2e JOBS 5 SOURCES arena_test.c bot_test.c connection_test.c joining_test.c
    USES tickwire_test_support tickwire_tickets)
add_dependencies(test_e2e tickwired tickwire-bot tickwire-ctl game_arena game_echo)
# A hundred clients and their server, all under sanitizers, need the cores to themselves.
set_tests_properties(e2e PROPERTIES RUN_SERIAL ON)
