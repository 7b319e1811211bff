/* The admin port: HTTP on a libuv loop, for the API, the metrics and the explorer. */
#ifndef SERVER_ADMIN_ADMIN_H
#define SERVER_ADMIN_ADMIN_H

#include "server/hosting/manager.h"

enum { ADMIN_DEFAULT_PORT = 7780, ADMIN_MAX_BODY = 64 * 1024, ADMIN_MAX_CONNECTIONS = 256 };

typedef struct admin admin;

typedef struct admin_config {
    host_port listen;
    bool any_port_if_taken; /* use any free port if that one is taken */
    bool edits_rules;

    /* Required unless the address is loopback. It must stay valid until admin_close. */
    const uint8_t *token;
    size_t token_size;

    /* Optional. It allows only the routes for a backend. */
    const uint8_t *backend_token;
    size_t backend_token_size;
} admin_config;

/* Whether admin_open would accept the config. It opens nothing. */
bool admin_check(const admin_config *config, error *problem);

/* The port does not keep the loop alive. */
admin *admin_open(uv_loop_t *loop, const admin_config *config, session_manager *sessions,
                  error *problem);
uint16_t admin_port(const admin *self);

/* Call this after the loop has ended and before manager_free. It runs the loop again to send the
 * last responses. NULL is ignored. */
void admin_close(admin *self);

#endif
