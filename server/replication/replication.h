/* Keeps the mirrors of a world's clients up to date. It touches no socket and no clock.
 * docs/architecture.md walks through a tick. */
#ifndef SERVER_REPLICATION_REPLICATION_H
#define SERVER_REPLICATION_REPLICATION_H

#include "protocol/codec/catalog.h"
#include "protocol/wire/mailbag.h"
#include "server/ecs/executor.h"

#include <tickwire/ecs.h>

typedef struct replication replication;
typedef struct subscriber subscriber;

typedef struct replication_config {
    tw_world *world; /* with the components of <tickwire/interest.h>, and no entities yet */
    const tw_component *position; /* optional */
    const tw_component *input;    /* optional */
    const executor *runner;       /* optional */
    void (*warn)(void *context, const char *line);
    void *context;
} replication_config;

typedef struct replication_rules {
    uint32_t tick_rate;
    uint32_t bytes_per_second; /* for a view that sets none */
    float view_radius;         /* likewise; positive, and maybe infinite */
    double cell_size;          /* of the world's spatial index */
} replication_rules;

/* The world must not change after this is destroyed, or after creating it fails. */
replication *replication_create(const replication_config *config, error *problem);
void replication_destroy(replication *self);

/* Before the first tick. Attaches the spatial index, if there is a position. */
bool replication_configure(replication *self, const replication_rules *rules);

const catalog *replication_catalog(const replication *self);

typedef struct subscription {
    uint32_t connection;
    tw_entity player;
    uint32_t max_packet_size;
    size_t welcome_size; /* it counts towards the budget */
    bool verify;
} subscription;

/* NULL when memory runs out. */
subscriber *replication_subscribe(replication *self, const subscription *wanted);
void replication_unsubscribe(replication *self, subscriber *leaving);

/* Takes a client's report. True if it is the newest yet and has an input, which is left in
 * `input` as a block of the catalog's input layout. */
bool replication_receive(replication *self, subscriber *from, const letter *item, uint64_t *input);

void replication_teleport(replication *self, tw_entity entity);

/* Call once after each step of the world. False when memory for the world itself runs out. */
bool replication_tick(replication *self, uint64_t now_us, mailbag *outbox);

/* Why the client must be dropped, or NULL. */
const char *subscriber_failure(const subscriber *self);

/* Snapshot bytes so far: all that went to one client, and one component's values to all. */
uint64_t subscriber_bytes(const subscriber *self);
uint64_t replication_component_bytes(const replication *self, uint32_t wire_number);

#endif
