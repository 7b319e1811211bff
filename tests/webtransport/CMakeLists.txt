if(NOT TICKWIRE_WEB)
    return()
endif()

tickwire_layer(test_webtransport SOURCES bare_client.c
    USES tickwire_webtransport tickwire_test_support)

tickwire_test(webtransport JOBS 4
    SOURCES congestion_test.c play_test.c port_test.c quic_pair.c ../net/fixture.c
    USES tickwire_bot_target tickwire_test_certificates tickwire_test_webtransport)
add_dependencies(test_webtransport tickwired tickwire-bot tickwire-ctl game_arena game_echo game_scenes)
