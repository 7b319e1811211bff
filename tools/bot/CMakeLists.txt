tickwire_layer(descriptors SOURCES descriptors.c USES tickwire_cli)
tickwire_layer(swarm
    SOURCES bot.c chart.c chatter.c json.c outcome.c page.c pilot.c print.c remarks.c report.c
        shares.c swarm.c timeline.c
    USES tickwire_client_transport tickwire_cli tickwire_tickets PkgConfig::jansson PkgConfig::uv)

add_executable(tickwire-bot main.c)
target_link_libraries(tickwire-bot PRIVATE tickwire_swarm tickwire_descriptors)
