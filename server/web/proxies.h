/* Finds a client's own address behind reverse proxies. Only the config's proxies are believed. */
#ifndef SERVER_WEB_PROXIES_H
#define SERVER_WEB_PROXIES_H

#include "protocol/transport/transport.h"
#include "server/web/config.h"

/* Whether the text can be one of the config's proxies: an IP address, or ADDRESS/BITS. */
bool proxy_check(const char *text, error *problem);

bool proxy_is_trusted(const web_config *config, const net_address *address);

/* Starts with the address that the connection came from. */
typedef struct forwarded_client {
    net_address address;
    bool is_outside; /* it is not a trusted proxy's */
    bool is_unknown; /* a proxy wrote something that is no address */
} forwarded_client;

/* Give it each X-Forwarded-For of a trusted proxy's request, in order. The client is the last entry
 * that is not a trusted proxy's: anything before that, the client may have made up. */
void proxy_read_forwarded(const web_config *config, const char *header, forwarded_client *client);

#endif
