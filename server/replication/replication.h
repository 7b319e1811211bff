/* Keeps the mirrors of a world's clients up to date. It touches no socket and no clock.
 * docs/architecture.md walks through a tick. */
#ifndef SERVER_REPLICATION_REPLICATION_H
#define SERVER_REPLICATION_REPLICATION_H

#include "protocol/codec/catalog.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/message.h"
#include "server/ecs/executor.h"

#include <tickwire/ecs.h>

#define REPLICATION_MALFORMED "the client sent a malformed packet"

typedef struct replication replication;
typedef struct subscriber subscriber;

typedef struct replication_config {
    tw_world *world; /* with the components of <tickwire/interest.h>, and no entities yet */
    const tw_component *position;                    /* optional */
    const tw_component *input;                       /* optional */
    const tw_component *const *events[SENDER_COUNT]; /* each ended by NULL; optional */
    const executor *runner;                          /* optional */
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
    double centre[3]; /* where its view was before, which counts if its focus is gone */
    uint64_t welcome_tick;
    size_t welcome_size; /* it counts towards the budget */
    bool verify;
} subscription;

/* NULL when memory runs out. */
subscriber *replication_subscribe(replication *self, const subscription *wanted);
void replication_unsubscribe(replication *self, subscriber *leaving);

/* Fetches what a tick starts with. With many sessions, none of it is in the caches. */
void replication_prefetch(const replication *self);

/* Reads a client's report as far as its inputs, and says whether they follow. A ping is answered
 * with `late_inputs`. */
bool replication_receive(replication *self, subscriber *from, bit_reader *reader,
                         uint64_t arrived_us, uint64_t late_inputs);

/* Whether the entity was in the client's view on the last tick. */
bool replication_is_visible(const replication *self, const subscriber *to, tw_entity entity);

void replication_teleport(replication *self, tw_entity entity);

/* Call once after each step of the world. False when memory for the world itself runs out. */
bool replication_tick(replication *self, uint64_t now_us, message_batch *outbox);

/* Why the client must be dropped, or NULL. */
const char *subscriber_failure(const subscriber *self);

/* Whether it has acknowledged nothing for ten seconds. */
bool subscriber_is_stalled(const subscriber *self);

/* Events share the budget. Before a tick, this sets aside `wanted` bytes if that is no more than
 * half of it, and `needed` once half of it has come to that. After the tick, `subscriber_room`
 * bytes may be spent. */
void subscriber_reserve(subscriber *self, size_t wanted, size_t needed);
size_t subscriber_budget_left(const subscriber *self);
void subscriber_spend(subscriber *self, size_t bytes);

typedef struct subscriber_stats {
    uint64_t bytes_sent;       /* in snapshots */
    uint32_t bytes_per_second; /* the budget, as far as the link allows it */
    uint32_t round_trip_ms;    /* as the client says */
    double loss;               /* of recent snapshots, from 0 to 1 */
    double centre[3], radius;  /* of its view */
} subscriber_stats;

subscriber_stats subscriber_statistics(const subscriber *self);

/* Snapshot bytes so far of one component's values, to all clients. */
uint64_t replication_component_bytes(const replication *self, uint32_t wire_number);

#endif
