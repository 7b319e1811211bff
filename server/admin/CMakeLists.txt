file(GLOB_RECURSE pages CONFIGURE_DEPENDS explorer/*)
add_custom_command(OUTPUT embedded.c
    COMMAND ${CMAKE_COMMAND} -D FOLDER=${CMAKE_CURRENT_SOURCE_DIR} -D OUTPUT=embedded.c
        -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
    DEPENDS Embed.cmake openapi.json ${pages})

# From the bottom up: a file calls only those before it.
tickwire_layer(admin
    SOURCES embedded.c call.c values.c labels.c entities.c edit.c inspect.c map.c players.c
        operations.c saves.c services.c store.c retained.c metrics.c routes.c access.c admin.c
    USES tickwire_hosting PkgConfig::jansson PkgConfig::microhttpd PkgConfig::sodium)
target_compile_definitions(tickwire_admin PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")
