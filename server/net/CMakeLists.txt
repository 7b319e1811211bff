tickwire_layer(net SOURCES connection.c connections.c express.c gate.c greeting.c net.c
    resume_token.c used_tickets.c
    USES tickwire_carrier tickwire_cli tickwire_tickets PkgConfig::uv)
