tickwire_layer(descriptors SOURCES descriptors.c USES tickwire_cli)

tickwire_layer(bot_target SOURCES target.c USES tickwire_client_enet tickwire_cli)
if(TICKWIRE_WEB)
    target_sources(tickwire_bot_target
        PRIVATE trust.c websocket_client.c web_info.c webtransport_client.c)
    target_link_libraries(tickwire_bot_target
        PUBLIC tickwire_websocket tickwire_webtransport PkgConfig::curl)
    target_compile_definitions(tickwire_bot_target PRIVATE TICKWIRE_WEB)
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(load_test
    SOURCES input_generator.c event_rates.c pace.c drivers.c bot.c report.c sessions.c component_bytes.c
        timeline.c outcome.c headline.c summary.c print.c load_test.c json.c chart.c html.c
    USES tickwire_bot_target tickwire_tickets PkgConfig::jansson PkgConfig::uv)

add_executable(tickwire-bot main.c)
target_link_libraries(tickwire-bot PRIVATE tickwire_load_test tickwire_descriptors)
