tickwire_test(transport SOURCES retry_test.c transport_test.c
    USES tickwire_enet tickwire_test_support)
tickwire_test(enet SOURCES enet_network.c enet_test.c lossy_join_test.c
    USES tickwire_client_connection tickwire_connection tickwire_enet)
tickwire_test(waiting SOURCES waiting_test.c USES tickwire_hosting)

set(client_headers
    ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/schema.h
    ${PROJECT_SOURCE_DIR}/client_lib/include/tickwire/client.h)
foreach(library tickwire_client tickwire_client_shared)
    add_test(NAME exports_of_${library}
        COMMAND ${PROJECT_SOURCE_DIR}/tests/tree/exports.sh $<TARGET_FILE:${library}>
            ${client_headers})
endforeach()
