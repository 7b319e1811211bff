pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.87)

# From the bottom up: a file calls only those before it.
tickwire_layer(services
    SOURCES services.c own_calls.c call_inbox.c
        http_syntax.c http_secrets.c http_call.c http.c
    USES tickwire_calls tickwire_cli PkgConfig::curl PkgConfig::sodium PkgConfig::uv)
