add_subdirectory(tickets)

tickwire_layer(net SOURCES connection.c connections.c express.c gate.c greeting.c net.c
    USES tickwire_carrier tickwire_cli tickwire_tickets PkgConfig::uv)
