/* How the web port is set up. docs/web.md explains each member, as an option. */
#ifndef SERVER_WEB_CONFIG_H
#define SERVER_WEB_CONFIG_H

#include "common/base/address.h"

/* The path of the WebSocket, and of WebTransport's CONNECT. */
#define WEB_PLAY_PATH "/tickwire/play"

typedef struct web_config {
    host_port listen;
    const char *root;                 /* the game's static files; optional */
    const char *cert_file, *key_file; /* both or neither */

    /* Each is ended by NULL. */
    const char *const *origins; /* if it is empty, any is allowed */
    const char *const *proxies; /* addresses or networks whose X-Forwarded-For is believed */
} web_config;

#endif
