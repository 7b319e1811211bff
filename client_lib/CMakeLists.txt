add_subdirectory(core)
add_subdirectory(transport)

# libtickwire_client, static (tickwire_client) and shared (tickwire_client_shared). Each holds all
# the layers that it needs, and offers only the tw_ symbols.
tickwire_objects_of(objects client_transport)

add_library(tickwire_client_shared SHARED ${objects})
set_target_properties(tickwire_client_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# In an archive, a hidden symbol still clashes with a game's own of the same name. So link the
# objects into one, after which the hidden symbols can be made local.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(prelinked ${CMAKE_CURRENT_BINARY_DIR}/tickwire_client.o)
    if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
        set(to_machine_code -flto)
        if(CMAKE_C_COMPILER_ID STREQUAL GNU)
            list(APPEND to_machine_code -flinker-output=nolto-rel)
        endif()
    endif()
    add_custom_command(OUTPUT ${prelinked}
        COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${to_machine_code} ${objects} -o ${prelinked}
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${prelinked}
        DEPENDS tickwire_client_transport ${objects}
        COMMAND_EXPAND_LISTS VERBATIM)
    set(objects ${prelinked})
endif()
add_library(tickwire_client STATIC ${objects})

tickwire_offer(tickwire_client_shared AS client HEADERS_OF protocol client_lib)
tickwire_offer(tickwire_client AS client_static HEADERS_OF protocol client_lib)

foreach(library tickwire_client tickwire_client_shared)
    set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME tickwire_client)
    target_link_libraries(${library}
        PRIVATE "$<BUILD_INTERFACE:PkgConfig::enet;PkgConfig::msgpack;PkgConfig::sodium;m>")
endforeach()
