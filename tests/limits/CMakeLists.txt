tickwire_layer(edge SOURCES edge.c USES tickwire_schema PkgConfig::criterion)
tickwire_layer(bad_clients SOURCES bad_clients.c USES tickwire_codec tickwire_test_support)

tickwire_test(limits SOURCES ecs_test.c game_test.c USES tickwire_edge tickwire_rig)

tickwire_test(host_limits SOURCES host_test.c
    USES tickwire_client tickwire_edge tickwire_test_api tickwire_test_ledger)

if(TICKWIRE_WEB)
    tickwire_test(bad_clients
        SOURCES bad_clients_test.c bad_players.c bad_websockets.c bad_webtransports.c stall_meter.c
        USES tickwire_bot_target tickwire_test_api tickwire_test_webtransport tickwire_bad_clients)
    add_dependencies(test_bad_clients tickwired tickwire-bot game_arena)
    set_tests_properties(bad_clients PROPERTIES RUN_SERIAL ON)
endif()

tickwire_layer(failing_malloc SOURCES alloc_failure.c USES ${CMAKE_DL_LIBS})
target_compile_definitions(tickwire_failing_malloc PRIVATE _GNU_SOURCE)

tickwire_test(alloc_failure SOURCES alloc_failure_test.c USES tickwire_failing_malloc tickwire_fuzz_rig tickwire_saves)

add_executable(test_host_alloc_failure host_alloc_failure.c)
target_link_libraries(test_host_alloc_failure PRIVATE tickwire_failing_malloc tickwire_admin tickwire_client_enet)
tickwire_host_games(test_host_alloc_failure)
add_dependencies(test_host_alloc_failure game_fuzzed tickwired)
target_compile_definitions(test_host_alloc_failure PRIVATE TICKWIRED="$<TARGET_FILE:tickwired>")
set_target_properties(test_host_alloc_failure PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME host_alloc_failure COMMAND test_host_alloc_failure --every 67)
set_tests_properties(host_alloc_failure PROPERTIES TIMEOUT 300)
