# The ENet library is the other end in tests of our own implementation of its protocol.
pkg_check_modules(enet REQUIRED IMPORTED_TARGET GLOBAL libenet)

tickwire_layer(test_support
    SOURCES loopback.c players.c process.c raw_client.c scratch.c udp_relay.c
    USES tickwire_secure tickwire_socket_address PkgConfig::enet tickwire_cli tickwire_client
        PkgConfig::criterion)
target_compile_definitions(tickwire_test_support PUBLIC
    PROGRAMS_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    LIBRARIES_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

if(TICKWIRE_POSTGRES)
    tickwire_layer(test_postgres SOURCES postgres.c USES PkgConfig::libpq tickwire_test_support)
endif()
