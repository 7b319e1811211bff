tickwire_layer(edge SOURCES edge.c USES tickwire_schema PkgConfig::criterion)
tickwire_layer(vandals SOURCES vandals.c USES tickwire_codec tickwire_test_support)

tickwire_test(limits SOURCES ecs_test.c game_test.c USES tickwire_edge tickwire_rig)

tickwire_test(host_limits SOURCES host_test.c USES tickwire_client tickwire_edge tickwire_test_api)

tickwire_test(siege SOURCES siege_test.c ../e2e/reported.c
    USES tickwire_client tickwire_test_api tickwire_vandals)
add_dependencies(test_siege tickwired tickwire-bot game_arena)
set_tests_properties(siege PROPERTIES RUN_SERIAL ON)

tickwire_layer(famine SOURCES famine.c USES ${CMAKE_DL_LIBS})
target_compile_definitions(tickwire_famine PRIVATE _GNU_SOURCE)

tickwire_test(famine SOURCES famine_test.c USES tickwire_famine tickwire_circus tickwire_saves)

add_executable(test_host_famine host_famine.c)
target_link_libraries(test_host_famine PRIVATE tickwire_famine tickwire_admin tickwire_client_transport)
tickwire_host_games(test_host_famine)
add_dependencies(test_host_famine game_circus)
set_target_properties(test_host_famine PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME host_famine COMMAND test_host_famine --every 67)
set_tests_properties(host_famine PROPERTIES TIMEOUT 300)
