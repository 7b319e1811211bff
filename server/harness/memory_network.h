/* A transport between clients and a server in one process. It loses and delays nothing. The network
 * outlives its servers, so a client can reach the one that takes another's place. */
#ifndef SERVER_HARNESS_MEMORY_NETWORK_H
#define SERVER_HARNESS_MEMORY_NETWORK_H

#include "server/net/server_transport.h"

typedef struct memory_network memory_network;

/* A client's end. */
typedef struct memory_client {
    transport base;
    memory_network *network;
    void (*on_destroy)(struct memory_client *self);
    bool is_offline;
} memory_client;

memory_network *memory_network_create(error *problem);

/* After its clients and its server. NULL is allowed. */
void memory_network_destroy(memory_network *self);

/* For one server at a time. */
server_transport memory_network_listen(memory_network *self);

/* Breaks every connection. Both ends notice at their next poll. */
void memory_network_cut(memory_network *self);

void memory_client_init(memory_client *self, memory_network *network,
                        void (*on_destroy)(memory_client *self));

/* Going offline breaks the client's connections. Its new ones open once it is online again. */
void memory_client_set_offline(memory_client *self, bool is_offline);

#endif
