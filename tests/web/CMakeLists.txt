if(NOT TICKWIRE_WEB)
    return()
endif()

tickwire_layer(test_certificates SOURCES certificate_files.c USES tickwire_web tickwire_test_support)

tickwire_test(web
    SOURCES certificates_test.c origins_test.c proxies_test.c slow_reader_test.c
    USES tickwire_test_certificates)

tickwire_test(websocket JOBS 4 SOURCES websocket_test.c
    USES tickwire_bot_target tickwire_test_certificates)
add_dependencies(test_websocket tickwired tickwire-ctl game_arena game_echo)

tickwire_python_test(web_port port_test.py ${PROJECT_BINARY_DIR})
