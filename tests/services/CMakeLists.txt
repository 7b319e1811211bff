tickwire_game(caller SOURCES caller_game.c)
tickwire_doc_source(manual_source sessions 0)
tickwire_game(manual_sessions SOURCES ${manual_source})

tickwire_test(services JOBS 4
    SOURCES backend.c admission_test.c http_test.c logging_test.c
    USES tickwire_client tickwire_services tickwire_test_api)
target_link_options(test_services PRIVATE LINKER:--wrap=control_parse)
if(TARGET PkgConfig::luajit)
    target_sources(test_services PRIVATE lua_test.c sessions_test.c)
    target_link_libraries(test_services PRIVATE tickwire_test_interpreter)
endif()
add_dependencies(test_services game_caller game_manual_sessions)

tickwire_python_test(http_over_tls tls_test.py ${PROJECT_BINARY_DIR})
