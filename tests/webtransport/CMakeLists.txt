if(NOT TICKWIRE_WEB)
    return()
endif()

tickwire_layer(test_webtransport SOURCES nat.c bare_client.c
    USES tickwire_webtransport tickwire_test_support)

tickwire_test(webtransport SOURCES congestion_test.c quic_pair.c port_test.c ../net/fixture.c
    USES tickwire_web tickwire_test_webtransport)
# They spend their time waiting.
set_property(TEST webtransport APPEND PROPERTY ENVIRONMENT CRITERION_JOBS=4)
