tickwire_layer(bot_target SOURCES target.c USES tickwire_client_enet tickwire_cli)
if(TICKWIRE_WEB)
    target_sources(tickwire_bot_target
        PRIVATE trust.c websocket_client.c web_info.c webtransport_client.c)
    target_link_libraries(tickwire_bot_target
        PUBLIC tickwire_websocket tickwire_webtransport PkgConfig::curl)
    target_compile_definitions(tickwire_bot_target PRIVATE TICKWIRE_WEB)
endif()
