tickwire_layer(descriptors SOURCES descriptors.c USES tickwire_cli)

tickwire_layer(bot_target SOURCES target.c USES tickwire_client_enet tickwire_cli)
if(TICKWIRE_WEB)
    target_sources(tickwire_bot_target
        PRIVATE trust.c websocket_client.c web_info.c webtransport_client.c)
    target_link_libraries(tickwire_bot_target
        PUBLIC tickwire_websocket tickwire_webtransport PkgConfig::curl)
    target_compile_definitions(tickwire_bot_target PRIVATE TICKWIRE_WEB)
endif()

tickwire_layer(bot_script SOURCES distribution.c script/results.c
    USES tickwire_client_enet tickwire_cli PkgConfig::uv)
if(TARGET PkgConfig::luajit)
    target_sources(tickwire_bot_script PRIVATE script/watchdog.c script/script.c)
    tickwire_embed_file(tickwire_bot_script script_runtime_source script/runtime.lua)
    tickwire_embed_file(tickwire_bot_script script_binding_source
        ${PROJECT_SOURCE_DIR}/client_lib/bindings/lua/tickwire_client.lua)
    tickwire_embed_file(tickwire_bot_script script_pairs_source
        ${PROJECT_SOURCE_DIR}/server/loader/lua/runtime/pairs.lua)
    target_link_libraries(tickwire_bot_script PRIVATE PkgConfig::luajit)
else()
    target_sources(tickwire_bot_script PRIVATE script/absent.c)
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(load_test
    SOURCES input_generator.c event_rates.c pace.c drivers.c component_bytes.c bot.c report.c sessions.c
        timeline.c outcome.c headline.c summary.c print.c logins.c load_test.c json.c chart.c html.c
    USES tickwire_bot_script tickwire_bot_target tickwire_tickets PkgConfig::jansson PkgConfig::uv)

# Scripts find the client's functions in the program, so it holds them all, and exports them.
tickwire_objects_of(client_objects client_enet)
add_executable(tickwire-bot main.c ${client_objects})
set_target_properties(tickwire-bot PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(tickwire-bot PRIVATE tickwire_load_test tickwire_descriptors)
