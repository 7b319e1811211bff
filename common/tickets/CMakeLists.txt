tickwire_layer(tickets SOURCES secret.c json_text.c ticket.c
    USES tickwire_base PkgConfig::jansson PkgConfig::sodium)
