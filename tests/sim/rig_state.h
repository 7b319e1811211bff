/* What rig.c and rig_client.c share. */
#ifndef TESTS_SIM_RIG_STATE_H
#define TESTS_SIM_RIG_STATE_H

#include "server/connection/connections.h"
#include "server/session/session.h"
#include "tests/sim/rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { SECOND_US = 1000000 };

/* One direction of a client's connection. */
typedef struct link_end {
    simulated_link *link;
    bool out;
    message_batch held; /* until the outage ends */
} link_end;

struct rig_client {
    rig *owner;
    rig_client_options options;
    join_request request;
    uint32_t connection;
    tw_client *core;
    transport *server_end; /* if it is secure */
    link_end links[RIG_DIRECTIONS];
    uint64_t next_frame_us;
    bool stalled, cut_off, gone;
};

struct rig {
    bool (*restore)(tw_world *old, tw_world *fresh, error *problem);
    session *server;
    ARRAY(rig_client *) clients;
    ARRAY(rig_client *) connections; /* a connection is its place, plus one */
    connections *secure;             /* NULL until a secure client joins */
    const struct ticket_secret *secret;
    rig_client *polled; /* whose messages the connections are reading */
    message_batch inbox, outbox, secure_outbox;
    ARRAY(char) log;
    uint64_t random;
    uint64_t now_us;
    uint64_t paused_us; /* in all */
};

static inline void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "rig: %s\n", otherwise);
    abort();
}

static inline void require_memory(bool allocated)
{
    require(allocated, "out of memory");
}

/* Adds to the rig's log. The context is the rig. */
void rig_keep_line(void *context, const char *line);

/* Adds what has arrived from the client to the next tick's inbox. */
void rig_client_feed_inbox(rig_client *self);

/* Sends a message of the session's outbox on its way. */
void rig_route_to_client(rig *self, const message *item);

/* Runs the frames that are due by then. */
void rig_client_run_until(rig_client *self, uint64_t end_us);

void rig_client_free(rig_client *self);

#endif
