# `cpack` makes tickwire.deb and, if the viewer was built, tickwire-view.deb.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "authoritative multiplayer game server")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PACKAGE_CONTACT "The Tickwire authors" CACHE STRING "The packages' maintainer")

set(CPACK_COMPONENTS_ALL main config)
set(CPACK_COMPONENT_MAIN_GROUP server)
set(CPACK_COMPONENT_CONFIG_GROUP server)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME tickwire)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The daemon, which runs a game on a fixed tick and replicates it to its
players, with a load-testing bot, an admin tool and an example game. Also
the headers for writing games, and the client library.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS procps) # for the `kill` that reloads the service
set(CPACK_DEBIAN_SERVER_PACKAGE_SUGGESTS "tickwire-view, libmsgpack-dev, libsodium-dev")
file(GLOB CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA debian/*)

if(TARGET tickwire-view)
    list(APPEND CPACK_COMPONENTS_ALL view)
    set(CPACK_DEBIAN_VIEW_PACKAGE_NAME tickwire-view)
    set(CPACK_DEBIAN_VIEW_DESCRIPTION "A window on a Tickwire server. It plays the example game, with a graph
of the connection, and with prediction and interpolation that can be
switched off. It spectates any other game that has positions.")
    set(CPACK_DEBIAN_VIEW_PACKAGE_RECOMMENDS fonts-dejavu-core)
endif()

# A changelog entry needs an email address, so there is no changelog unless the contact has one.
if(CPACK_PACKAGE_CONTACT MATCHES "<.+@.+>")
    configure_file(changelog.in changelog @ONLY)
    execute_process(COMMAND gzip --best --no-name --force ${CMAKE_CURRENT_BINARY_DIR}/changelog
        COMMAND_ERROR_IS_FATAL ANY)
    set(changelog ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz)
    install(FILES ${changelog} DESTINATION ${documents}/tickwire)
    if(TARGET tickwire-view)
        install(FILES ${changelog} DESTINATION ${documents}/tickwire-view COMPONENT view)
    endif()
endif()

include(CPack)
