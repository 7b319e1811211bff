# From the bottom up: a file calls only those before it.
add_executable(tickwire-test
    failure.c virtual_clock.c memory_network.c backend.c test_server.c test_store.c test_clients.c test_list.c
    main.c)
tickwire_objects_of(objects client_connection)
tickwire_objects_of(shared_objects session)
list(REMOVE_ITEM objects ${shared_objects})
target_sources(tickwire-test PRIVATE ${objects})
target_include_directories(tickwire-test PRIVATE include)
target_compile_definitions(tickwire-test PRIVATE _GNU_SOURCE)
target_link_libraries(tickwire-test PRIVATE
    tickwire_client_connection tickwire_hosting tickwire_tickets)
tickwire_host_games(tickwire-test)

# See virtual_clock.h.
foreach(function clock_gettime time randombytes_buf uv_timer_start uv_timer_stop uv_close
        uv_async_send)
    target_link_options(tickwire-test PRIVATE LINKER:--wrap=${function})
endforeach()

if(TARGET PkgConfig::luajit)
    target_sources(tickwire-test PRIVATE lua/lua_values.c lua/lua_world.c lua/lua_tests.c)
    target_link_libraries(tickwire-test PRIVATE PkgConfig::luajit)
    tickwire_copy_files(test_modules FROM lua/modules GLOB *.lua test/*.lua
        TO share/lua/5.1/tickwire)
    add_dependencies(tickwire-test test_modules lua_binding)
else()
    target_sources(tickwire-test PRIVATE lua/absent.c)
endif()
