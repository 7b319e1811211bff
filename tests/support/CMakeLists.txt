# The ENet library is the other end in tests of our own implementation of its protocol.
pkg_check_modules(enet REQUIRED IMPORTED_TARGET GLOBAL libenet)

tickwire_layer(test_support
    SOURCES bot_report.c loopback.c players.c process.c raw_client.c scratch.c stalled.c tickwired.c
        udp_relay.c
    USES tickwire_secure tickwire_socket_address PkgConfig::enet tickwire_cli tickwire_client
        PkgConfig::criterion PkgConfig::jansson)
target_compile_definitions(tickwire_test_support PUBLIC
    PROGRAMS_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    LIBRARIES_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

tickwire_layer(test_api SOURCES api.c USES tickwire_admin tickwire_remote tickwire_test_support)
add_dependencies(tickwire_test_api tickwired)

if(TARGET PkgConfig::luajit)
    tickwire_layer(test_interpreter SOURCES interpreter.c
        USES PkgConfig::criterion PkgConfig::luajit)
    target_compile_definitions(tickwire_test_interpreter
        PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
endif()

if(TICKWIRE_POSTGRES)
    tickwire_layer(test_postgres SOURCES postgres.c USES PkgConfig::libpq tickwire_test_support)
endif()
