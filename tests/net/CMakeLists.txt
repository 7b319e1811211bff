tickwire_test(net SOURCES enet_traps_test.c fixture.c handshake_test.c identity_test.c
    limits_test.c restart_test.c tickets_test.c wiping_test.c
    USES tickwire_net tickwire_test_support)
add_dependencies(test_net tickwired game_arena)
# They spend their time waiting.
set_property(TEST net APPEND PROPERTY ENVIRONMENT CRITERION_JOBS=6)
