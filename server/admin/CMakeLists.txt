pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS explorer/*)
add_custom_command(OUTPUT embedded.c
    COMMAND ${CMAKE_COMMAND} -D FOLDER=${CMAKE_CURRENT_SOURCE_DIR} -D OUTPUT=embedded.c
        -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
    DEPENDS Embed.cmake openapi.json ${pages})

tickwire_layer(admin
    SOURCES access.c admin.c call.c edit.c embedded.c entities.c inspect.c map.c metrics.c
        operations.c players.c routes.c values.c
    USES tickwire_hosting PkgConfig::jansson PkgConfig::microhttpd PkgConfig::sodium)
target_compile_definitions(tickwire_admin PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")
