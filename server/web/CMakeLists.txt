if(NOT TICKWIRE_WEB)
    tickwire_layer(web SOURCES absent.c USES tickwire_net)
    return()
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(web
    SOURCES self_signed.c certificates.c origins.c proxies.c refusal_log.c
        connection_queue.c congestion.c websocket_server.c
        webtransport_retry.c webtransport_server.c
        static_files.c relay.c routes.c http_server.c
        web.c
    USES tickwire_net tickwire_websocket tickwire_webtransport PkgConfig::jansson
        PkgConfig::microhttpd)
target_compile_definitions(tickwire_web PRIVATE _GNU_SOURCE)
