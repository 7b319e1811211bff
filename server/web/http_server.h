/* The web port's HTTP side, on a thread of its own, so that no TLS handshake, download or slow disk
 * delays a tick. It accepts connections, keeps them within their limits, runs libmicrohttpd, and
 * keeps the certificate fresh. */
#ifndef SERVER_WEB_HTTP_SERVER_H
#define SERVER_WEB_HTTP_SERVER_H

#include "server/web/routes.h"

enum {
    HTTP_MAX_CONNECTIONS = 1024,
    HTTP_DESCRIPTORS_PER_CONNECTION = 4, /* the client's, the relay's pair, and a file */
};

typedef struct http_server http_server;

/* The listening socket, the site and the queue must outlive it. */
http_server *http_server_start(int listener, uint32_t max_connections, const web_site *site,
                               connection_queue *websockets, error *problem);

/* Closes every connection that is not a WebSocket yet. NULL is allowed. */
void http_server_stop(http_server *self);

#endif
