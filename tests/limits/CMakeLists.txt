tickwire_layer(edge SOURCES edge.c USES tickwire_schema PkgConfig::criterion)
tickwire_layer(vandals SOURCES vandals.c USES tickwire_codec tickwire_test_support)

tickwire_test(limits SOURCES ecs_test.c game_test.c USES tickwire_edge tickwire_rig)

tickwire_test(host_limits SOURCES host_test.c ../admin/api.c
    USES tickwire_client tickwire_admin tickwire_edge tickwire_remote tickwire_test_books
        tickwire_vandals)

tickwire_test(siege SOURCES siege_test.c ../e2e/reported.c
    USES tickwire_client tickwire_vandals PkgConfig::jansson)
add_dependencies(test_siege tickwired tickwire-bot game_arena)
set_tests_properties(siege PROPERTIES RUN_SERIAL ON)
