tickwire_test(commands SOURCES bot_test.c ctl_test.c USES tickwire_test_support)
add_dependencies(test_commands tickwired tickwire-bot tickwire-ctl game_arena)

find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME commands_are_kept
    COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/kept_test.py $<TARGET_FILE_DIR:tickwired>)
set_tests_properties(commands_are_kept PROPERTIES TIMEOUT 300)
