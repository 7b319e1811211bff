add_subdirectory(tickets)

tickwire_layer(net SOURCES connections.c express.c gate.c net.c
    USES tickwire_carrier tickwire_cli tickwire_tickets PkgConfig::uv)
