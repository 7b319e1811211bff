/* Passes connections that have become WebSockets from the HTTP thread to the loop's thread. */
#ifndef SERVER_WEB_CONNECTION_QUEUE_H
#define SERVER_WEB_CONNECTION_QUEUE_H

#include "protocol/transport/transport.h"
#include "protocol/websocket/tcp_stream.h"
#include "server/web/certificates.h"

#include <pthread.h>

enum { CONNECTION_QUEUE_CAPACITY = 512 };

/* A TCP connection to the web port. */
typedef struct web_connection {
    tcp_stream *stream;
    certificate *presented; /* if it has TLS */
    net_address address;
} web_connection;

void web_connection_close(web_connection *self);

typedef struct connection_queue {
    int descriptor; /* readable while it is not empty */
    pthread_mutex_t lock;
    web_connection ring[CONNECTION_QUEUE_CAPACITY];
    uint32_t first, count;
} connection_queue;

/* Free it even if this fails. That closes the connections that are still in it. */
bool connection_queue_init(connection_queue *self, error *problem);
void connection_queue_free(connection_queue *self);

/* Takes over the connection, and closes it if there is no space. */
void connection_queue_put(connection_queue *self, web_connection *item);

/* False if it is empty. */
bool connection_queue_take(connection_queue *self, web_connection *item);

#endif
