tickwire_layer(tickets SOURCES secret.c ticket.c
    USES tickwire_base PkgConfig::jansson PkgConfig::sodium)
