tickwire_test(e2e SOURCES arena_test.c bot_test.c reported.c
    USES tickwire_test_support PkgConfig::jansson)
add_dependencies(test_e2e tickwired tickwire-bot game_arena)
# A hundred clients and their server, all under sanitizers, need the cores to themselves.
set_tests_properties(e2e PROPERTIES RUN_SERIAL ON)
