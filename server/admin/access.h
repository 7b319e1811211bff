/* Access control for the admin port. A header argument is NULL if the request lacks it. */
#ifndef SERVER_ADMIN_ACCESS_H
#define SERVER_ADMIN_ACCESS_H

#include "protocol/udp/socket_address.h"
#include "server/admin/admin.h"

/* Resolves the listening address. Fails if it is not loopback and there is no token. */
bool access_resolve(const admin_config *config, net_address *address, error *problem);

bool access_has_token(const admin_config *config, const char *authorization);
bool access_has_backend_token(const admin_config *config, const char *authorization);

/* For a port without a token: stops a web page from reaching it through a visitor's browser. */
bool access_is_local(const char *host, const char *origin, error *refusal);

#endif
