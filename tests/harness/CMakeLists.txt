get_target_property(arena_sources game_arena SOURCES)
list(APPEND arena_sources test.c)
list(TRANSFORM arena_sources PREPEND ${PROJECT_SOURCE_DIR}/examples/arena/)
tickwire_game(arena_tests SOURCES ${arena_sources})
add_test(NAME harness_arena COMMAND tickwire-test $<TARGET_FILE:game_arena_tests>)

if(TARGET PkgConfig::luajit)
    tickwire_game(failing_tests SOURCES failing.c)
    add_test(NAME harness COMMAND tickwire-test ${CMAKE_CURRENT_SOURCE_DIR}/test.lua)
    tickwire_python_test(harness_command command_test.py
        $<TARGET_FILE:tickwire-test> $<TARGET_FILE:game_failing_tests>)
endif()
