/* Who may use the admin port. */
#ifndef SERVER_ADMIN_ACCESS_H
#define SERVER_ADMIN_ACCESS_H

#include "server/admin/admin.h"

#include <netinet/in.h>

/* Looks the address up, and refuses one that would leave the port open to a network. */
bool access_resolve(const admin_config *config, struct sockaddr_in *address, error *problem);

/* Each header is NULL if the request lacks it. */
bool access_has_token(const admin_config *config, const char *authorization);

/* Without a token, what keeps a web page from using its visitor's browser to reach the port. */
bool access_is_local(const char *host, const char *origin, error *refusal);

#endif
