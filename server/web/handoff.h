/* Passes connections that have become WebSockets from the HTTP thread to the loop's thread. */
#ifndef SERVER_WEB_HANDOFF_H
#define SERVER_WEB_HANDOFF_H

#include "protocol/transport/transport.h"
#include "protocol/websocket/tcp_stream.h"
#include "server/web/certificates.h"

#include <pthread.h>

enum { HANDOFF_CAPACITY = 512 };

/* A TCP connection to the web port. */
typedef struct web_socket {
    tcp_stream *stream;
    certificate *presented; /* if it has TLS */
    net_address address;
} web_socket;

void web_socket_close(web_socket *self);

typedef struct handoff {
    int descriptor; /* readable while it is not empty */
    pthread_mutex_t lock;
    web_socket ring[HANDOFF_CAPACITY];
    uint32_t first, count;
} handoff;

/* Free it even if this fails. That closes the connections that are still in it. */
bool handoff_init(handoff *self, error *problem);
void handoff_free(handoff *self);

/* Takes over the connection, and closes it if there is no space. */
void handoff_put(handoff *self, web_socket *item);

/* False if it is empty. */
bool handoff_take(handoff *self, web_socket *item);

#endif
