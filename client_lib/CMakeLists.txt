add_subdirectory(core)
add_subdirectory(connection)
add_subdirectory(enet)
if(NOT TICKWIRE_CLIENT_ONLY)
    add_subdirectory(bindings/js)
    tickwire_copy_files(lua_binding FROM bindings/lua GLOB *.lua TO share/lua/5.1)
endif()

# libtickwire_client, static (tickwire_client) and shared (tickwire_client_shared). Each holds all
# the layers that it needs, and offers only the tw_ symbols.
tickwire_objects_of(objects client_enet)

add_library(tickwire_client_shared SHARED ${objects})
set_target_properties(tickwire_client_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

tickwire_archive(tickwire_client client_enet)

tickwire_offer(tickwire_client_shared AS client HEADERS_OF protocol client_lib)
tickwire_offer(tickwire_client AS client_static HEADERS_OF protocol client_lib)

foreach(library tickwire_client tickwire_client_shared)
    set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME tickwire_client)
    target_link_libraries(${library}
        PRIVATE "$<BUILD_INTERFACE:PkgConfig::msgpack;PkgConfig::sodium;m>")
endforeach()
