/* How the web port is set up. docs/web.md explains most members, as options. */
#ifndef SERVER_WEB_CONFIG_H
#define SERVER_WEB_CONFIG_H

#include "common/base/address.h"
#include "server/connection/config.h"

typedef struct web_config {
    host_port listen;
    const char *root;                 /* the game's static files; optional */
    const char *client_root;          /* the client package's files, which may be missing */
    const char *cert_file, *key_file; /* both or neither */

    /* Each is ended by NULL. */
    const char *const *origins; /* if it is empty, any is allowed */
    const char *const *proxies; /* addresses or networks whose X-Forwarded-For is believed */

    const connections_config *limits; /* those of the net */
} web_config;

#endif
