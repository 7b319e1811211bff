tickwire_test(net JOBS 6 SOURCES addresses_test.c enet_traps_test.c fixture.c handshake_test.c
    identity_test.c limits_test.c restart_test.c tickets_test.c wiping_test.c
    USES tickwire_net tickwire_test_support)
add_dependencies(test_net tickwired tickwire-bot tickwire-ctl game_arena)
target_compile_definitions(test_net PRIVATE $<$<BOOL:${TICKWIRE_WEB}>:TICKWIRE_WEB>)
