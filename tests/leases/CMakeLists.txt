if(TICKWIRE_POSTGRES AND TARGET PkgConfig::luajit)
    tickwire_test(leases POSTGRES JOBS 4 SOURCES leases_test.c USES tickwire_client tickwire_test_api)
    target_compile_definitions(test_leases PRIVATE GAME="${CMAKE_CURRENT_SOURCE_DIR}/game.lua")
endif()
