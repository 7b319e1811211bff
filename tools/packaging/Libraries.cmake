# The libraries and headers, and the files by which CMake and pkg-config find them. All paths are
# relative, so an installation can be moved.

set(static_needs ${enet_LDFLAGS} ${msgpack_LDFLAGS} ${sodium_LDFLAGS} -lm)
list(TRANSFORM CMAKE_C_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE searched_anyway)
list(REMOVE_ITEM static_needs ${searched_anyway})
list(REMOVE_DUPLICATES static_needs)
target_link_libraries(tickwire_client INTERFACE "$<INSTALL_INTERFACE:${static_needs}>")
list(JOIN static_needs " " static_needs)

set(libraries tickwire_client tickwire_client_shared)
set(modules tickwire-client)
if(NOT TICKWIRE_CLIENT_ONLY)
    list(APPEND libraries tickwire_game_headers)
    list(APPEND modules tickwire-game)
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

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tickwire)
install(EXPORT Tickwire NAMESPACE Tickwire:: FILE TickwireTargets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(TickwireConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES TickwireConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TickwireConfigVersion.cmake
    DESTINATION ${cmake_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE way_to_headers)
foreach(module IN LISTS modules)
    configure_file(${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
