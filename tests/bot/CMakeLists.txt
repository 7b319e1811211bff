tickwire_test(bot SOURCES input_generator_test.c outcome_test.c pace_test.c report_test.c
    sessions_test.c
    USES tickwire_load_test)

tickwire_test(bot_verdicts JOBS 7 SOURCES verdicts_test.c USES tickwire_test_support)
add_dependencies(test_bot_verdicts tickwired tickwire-bot tickwire-ctl game_arena)

if(TARGET PkgConfig::luajit)
    tickwire_test(bot_scripts JOBS 4 SOURCES scripts_test.c
        USES tickwire_test_support tickwire_test_interpreter)
    add_dependencies(test_bot_scripts tickwired tickwire-bot game_arena)
endif()
