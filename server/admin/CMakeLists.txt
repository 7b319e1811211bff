# From the bottom up: a file calls only those before it.
tickwire_layer(admin
    SOURCES api_call.c values.c labels.c entities.c edit.c inspect.c map.c players.c
        operations.c saves.c service_calls.c store.c retained.c rules.c blockly.c
        recordings.c metrics.c routes.c access.c admin.c
    USES tickwire_hosting PkgConfig::jansson PkgConfig::microhttpd PkgConfig::sodium)
tickwire_embed_file(tickwire_admin openapi_json openapi.json)
tickwire_embed_folder(tickwire_admin explorer_files explorer *.html *.css *.js *.svg)
target_compile_definitions(tickwire_admin PRIVATE TICKWIRE_VERSION="${PROJECT_VERSION}")

set(TICKWIRE_BLOCKLY ${PROJECT_SOURCE_DIR}/build/sources/blockly CACHE PATH "Blockly's npm package")
if(EXISTS ${TICKWIRE_BLOCKLY})
    tickwire_copy_files(blockly FROM ${TICKWIRE_BLOCKLY} TO share/tickwire/blockly
        GLOB README.md blockly_compressed.js msg/en.js media/*.cur media/*.svg media/sprites.png)
    add_dependencies(tickwire_admin blockly)
else()
    message(STATUS "Leaving out the editor of rules: it needs Blockly, which `tools/dev build` gets")
endif()
