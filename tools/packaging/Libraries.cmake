# The libraries and headers, and the files by which CMake and pkg-config find them. All paths are
# relative, so an installation can be moved.

# tickwire_static_link_flags(VARIABLE TARGET FLAG...): what to link after the installed archive.
function(tickwire_static_link_flags variable target)
    list(TRANSFORM TICKWIRE_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_flags)
    set(flags ${ARGN} ${system_flags})
    list(TRANSFORM CMAKE_C_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE implicit_directories)
    list(REMOVE_ITEM flags ${implicit_directories})
    list(REMOVE_DUPLICATES flags)
    set(links ${flags})
    list(TRANSFORM links REPLACE ^-l "") # a plain name suits every linker
    target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:${links}>")
    list(JOIN flags " " flags)
    set(${variable} ${flags} PARENT_SCOPE)
endfunction()

set(libraries tickwire_client tickwire_client_shared)
set(modules tickwire-client)
tickwire_static_link_flags(client_link_flags tickwire_client
    ${msgpack_LDFLAGS} ${sodium_LDFLAGS})
if(NOT TICKWIRE_CLIENT_ONLY)
    list(APPEND libraries tickwire_game_headers tickwire_ecs_whole)
    list(APPEND modules tickwire-game tickwire-ecs)
    tickwire_static_link_flags(ecs_link_flags tickwire_ecs_whole
        ${jansson_LDFLAGS} ${msgpack_LDFLAGS})
endif()

install(TARGETS ${libraries} EXPORT Tickwire INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(library IN LISTS libraries)
    get_target_property(folders ${library} TICKWIRE_HEADERS)
    list(APPEND header_folders ${folders})
endforeach()
list(REMOVE_DUPLICATES header_folders)
list(TRANSFORM header_folders APPEND /tickwire)
install(DIRECTORY ${header_folders} TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/client_lib/bindings/lua/tickwire_client.lua
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/lua/5.1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client_lib/bindings/csharp/src/
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/tickwire/csharp)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tickwire)
install(EXPORT Tickwire NAMESPACE Tickwire:: FILE TickwireTargets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(TickwireConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES TickwireConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TickwireConfigVersion.cmake
    DESTINATION ${cmake_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE relative_includedir)
foreach(module IN LISTS modules)
    configure_file(${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
