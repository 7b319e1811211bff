add_subdirectory(core)
add_subdirectory(connection)
add_subdirectory(enet)
add_subdirectory(bindings/godot)
if(NOT TICKWIRE_CLIENT_ONLY)
    add_subdirectory(bindings/js)
    tickwire_copy_files(lua_binding FROM bindings/lua GLOB *.lua TO share/lua/5.1)
endif()

# libtickwire_client, static (tickwire_client) and shared (tickwire_client_shared). Each holds all
# the layers that it needs, and offers only the tw_ symbols.
tickwire_objects_of(objects client_enet)

add_library(tickwire_client_shared SHARED ${objects})
# A self-contained library is one file, which a game ships beside its program.
if(NOT TICKWIRE_SELF_CONTAINED)
    set_target_properties(tickwire_client_shared PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    set(dependencies "$<BUILD_INTERFACE:${TICKWIRE_MSGPACK};${TICKWIRE_SODIUM}>")
endif()

tickwire_archive(tickwire_client client_enet)

tickwire_offer(tickwire_client_shared AS client HEADERS_OF protocol client_lib)
tickwire_offer(tickwire_client AS client_static HEADERS_OF protocol client_lib)

foreach(library tickwire_client tickwire_client_shared)
    set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME tickwire_client)
    target_link_libraries(${library}
        PRIVATE "${dependencies}" "$<BUILD_INTERFACE:${TICKWIRE_SYSTEM_LIBRARIES}>")
endforeach()

# tickwire_client.dll, its import library tickwire_client.lib, and tickwire_client_static.
if(WIN32)
    tickwire_export(tickwire_client_shared ${CMAKE_CURRENT_SOURCE_DIR}/include/tickwire/client.h
        ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/schema.h)
    set_target_properties(tickwire_client_shared PROPERTIES
        PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
    set_target_properties(tickwire_client PROPERTIES OUTPUT_NAME tickwire_client_static)
    target_link_options(tickwire_client_shared PRIVATE $<$<C_COMPILER_ID:GNU>:-static-libgcc>)
endif()
