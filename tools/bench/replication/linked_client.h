/* A client core connected to a session by one simulated link in each direction. It replaces the
 * daemon and the transport, and the caller supplies the time. */
#ifndef TOOLS_BENCH_REPLICATION_LINKED_CLIENT_H
#define TOOLS_BENCH_REPLICATION_LINKED_CLIENT_H

#include "client_lib/core/client.h"
#include "protocol/wire/features.h"
#include "protocol/wire/link.h"

typedef struct linked_client {
    uint32_t connection;
    bool joined;
    feature_set features; /* that it offers; all, unless this is changed before it joins */
    tw_client *client;
    simulated_link *up, *down;
    message_batch outbox;
    uint64_t client_allocations;
} linked_client;

void linked_client_open(linked_client *self, uint32_t connection, const tw_client_options *options,
                        const link_conditions *conditions, uint64_t seed);

/* Adds to `inbox` what has reached the server by now. */
void linked_client_fill_inbox(linked_client *self, uint64_t now_us, message_batch *inbox);

/* Sends a message from the session's outbox to the client. */
void linked_client_send_down(linked_client *self, message next, uint64_t now_us);

/* The client reads what has reached it by now, and answers. */
void linked_client_poll(linked_client *self, uint64_t now_us);

/* Frees all but the client. */
void linked_client_free_links(linked_client *self);

#endif
