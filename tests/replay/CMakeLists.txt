tickwire_test(replay SOURCES format_test.c session_test.c ../sim/random/chaos_game.c
    USES tickwire_rig)
target_compile_definitions(test_replay PRIVATE _GNU_SOURCE
    PINNED_STEPS="${CMAKE_CURRENT_SOURCE_DIR}/version_1.steps")

if(TARGET PkgConfig::luajit)
    add_test(NAME recordings
        COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/replay_test.py ${PROJECT_BINARY_DIR})
    set_tests_properties(recordings PROPERTIES TIMEOUT 300 ENVIRONMENT
        PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/wire)
endif()
