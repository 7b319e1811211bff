pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

tickwire_layer(tickets SOURCES pass.c secret.c spent.c ticket.c
    USES tickwire_secure PkgConfig::jansson)
