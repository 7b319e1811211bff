/* A client core connected to a session by one simulated link in each direction. It replaces the
 * daemon and the transport, and the caller supplies the time. */
#ifndef TOOLS_BENCH_REPLICATION_SEAT_H
#define TOOLS_BENCH_REPLICATION_SEAT_H

#include "client_lib/core/client.h"
#include "protocol/wire/link.h"

typedef struct seat {
    uint32_t connection;
    bool joined;
    tw_client *client;
    simulated_link *up, *down;
    message_batch outbox;
    uint64_t client_allocations;
} seat;

void seat_open(seat *self, uint32_t connection, const tw_client_options *options,
               const link_conditions *conditions, uint64_t seed);

/* Adds to `inbox` what has reached the server by now. */
void seat_fill_inbox(seat *self, uint64_t now_us, message_batch *inbox);

/* Sends a message from the session's outbox to the client. */
void seat_send_down(seat *self, message next, uint64_t now_us);

/* The client reads what has reached it by now, and answers. */
void seat_poll(seat *self, uint64_t now_us);

/* Frees all but the client. */
void seat_unplug(seat *self);

#endif
