tickwire_test(transport SOURCES transport_test.c USES tickwire_test_support)

set(client_headers
    ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/schema.h
    ${PROJECT_SOURCE_DIR}/client_lib/include/tickwire/client.h)
foreach(library tickwire_client tickwire_client_shared)
    add_test(NAME exports_of_${library}
        COMMAND ${PROJECT_SOURCE_DIR}/tests/tree/exports.sh $<TARGET_FILE:${library}>
            ${client_headers})
endforeach()
