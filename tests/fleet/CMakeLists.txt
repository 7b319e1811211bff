if(NOT TICKWIRE_POSTGRES OR NOT TARGET PkgConfig::luajit)
    return()
endif()

tickwire_test(leases POSTGRES JOBS 4 SOURCES leases_test.c USES tickwire_client tickwire_test_api)
target_compile_definitions(test_leases PRIVATE GAME="${CMAKE_CURRENT_SOURCE_DIR}/leases.lua")

tickwire_test(routing POSTGRES JOBS 4
    SOURCES routing_test.c ticket_test.c ../finding/addresses_test.c
    USES tickwire_client tickwire_connection tickwire_directory tickwire_test_api)
target_compile_definitions(test_routing PRIVATE IN_FLEET FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(test_routing tickwire-bot)
if(TARGET browser_client)
    add_dependencies(test_routing browser_client)
    target_compile_definitions(test_routing PRIVATE
        JS_CLIENT="${PROJECT_BINARY_DIR}/share/tickwire/client/client.js")
endif()
