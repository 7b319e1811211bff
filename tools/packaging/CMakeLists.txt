# The rules for `cmake --install` and CPack. The viewer is a separate component, so that a server
# does not need SDL.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc)

include(Libraries.cmake)
if(NOT TICKWIRE_CLIENT_ONLY)
    include(Programs.cmake)
    include(Debian.cmake)
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents}/tickwire RENAME copyright)
if(TICKWIRE_SELF_CONTAINED)
    tickwire_copy_notices(${CMAKE_CURRENT_BINARY_DIR}/licenses)
    install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/licenses DESTINATION .)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/minimal DESTINATION examples)
endif()
