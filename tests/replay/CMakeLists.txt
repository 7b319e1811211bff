tickwire_test(replay SOURCES format_test.c session_test.c ../simulation/chaos_game.c
    USES tickwire_rig)
target_compile_definitions(test_replay PRIVATE _GNU_SOURCE
    PINNED_STEPS="${CMAKE_CURRENT_SOURCE_DIR}/version_1.steps")

if(TARGET PkgConfig::luajit)
    tickwire_python_test(recordings replay_test.py ${PROJECT_BINARY_DIR})
endif()
