/* Keeps each client's mirror of a world up to date. It uses no socket and no clock.
 * docs/architecture.md describes a tick step by step. */
#ifndef SERVER_REPLICATION_REPLICATION_H
#define SERVER_REPLICATION_REPLICATION_H

#include "common/base/working_set.h"
#include "protocol/codec/catalog.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/features.h"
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
    uint32_t bytes_per_second;  /* for a view that sets none */
    float view_radius;          /* for a view that sets none; positive, and may be infinite */
    double cell_size;           /* of the world's spatial index */
    uint32_t snapshot_interval; /* in ticks */
} replication_rules;

/* The world must not change after replication_destroy, or after replication_create fails. */
replication *replication_create(const replication_config *config, error *problem);
void replication_destroy(replication *self);

/* Call before the first tick. Attaches the spatial index if the game has a position. */
bool replication_configure(replication *self, const replication_rules *rules);

const catalog *replication_catalog(const replication *self);

typedef struct subscription {
    uint32_t connection;
    tw_entity player;
    uint32_t max_packet_size;
    double centre[3]; /* the view's previous centre, used if its focus has been despawned */
    uint64_t welcome_tick;
    size_t welcome_size; /* charged to the budget */
    bool verify;
    bool is_silent; /* it has a view, and is sent nothing */
    feature_set features;
} subscription;

/* A subscriber is the replication state of one client. NULL when memory runs out. */
subscriber *replication_subscribe(replication *self, const subscription *wanted);
void replication_unsubscribe(replication *self, subscriber *leaving);

/* For a replay, whose clients have a clock of their own: from now on this is the current tick, in
 * place of the world's. It must rise by one for each replication_tick. */
void replication_set_tick(replication *self, uint64_t tick);

/* Adds the memory that a tick reads. */
void replication_list_working_set(const replication *self, working_set *lines);

/* Reads a client packet up to its inputs, and returns true if inputs follow. The reply to a ping
 * will carry `late_inputs`. */
bool replication_receive(replication *self, subscriber *client, bit_reader *reader,
                         uint64_t arrived_us, uint64_t late_inputs);

/* Whether the entity was in the client's view on the last tick. */
bool replication_is_visible(const replication *self, const subscriber *client, tw_entity entity);

void replication_teleport(replication *self, tw_entity entity);

/* Call once after each step of the world. Views follow every tick, whether it `sends` or not. False
 * when memory for the shared state runs out. If it runs out for one client, subscriber_failure says
 * so. */
bool replication_tick(replication *self, uint64_t now_us, bool sends, message_batch *outbox);

/* Call on each tick for which the player has an input, new or reused. Steering keeps snapshots
 * coming. Returns true if the client was told that it need not repeat this input. */
bool subscriber_note_input(subscriber *self, uint64_t tick, bool is_zero);

/* Why the client must be dropped, or NULL. */
const char *subscriber_failure(const subscriber *self);

/* Whether the client has acknowledged nothing for ten seconds. */
bool subscriber_is_stalled(const subscriber *self);

/* Events share the budget with snapshots. Before a tick, subscriber_reserve sets aside `wanted`
 * bytes, up to half of the budget. It sets aside `needed` bytes once half of each tick's budget has
 * added up to that. After the tick, events may spend subscriber_budget_left bytes. */
void subscriber_reserve(subscriber *self, size_t wanted, size_t needed);
size_t subscriber_budget_left(const subscriber *self);
void subscriber_spend(subscriber *self, size_t bytes);

/* After the tick's events, spends and returns the bytes that payloads may have: those that the next
 * refill would waste, and at least a small share of it. */
double subscriber_spend_spare(subscriber *self);

/* Tells congestion control what became of a packet that is no snapshot. */
void subscriber_count_packet(subscriber *self, uint32_t sent_us, uint32_t acked_us, uint32_t bytes,
                             bool delivered);

/* The client waits for a snapshot, so it is not idle for a while after this tick. */
void subscriber_wake(subscriber *self, uint64_t tick);

typedef struct subscriber_stats {
    uint64_t bytes_sent;       /* in snapshots */
    uint64_t heard_tick;       /* when its last packet was read, or else when it subscribed */
    uint32_t bytes_per_second; /* the budget, lowered while the link is congested */
    uint32_t round_trip_ms;    /* as measured by the client */
    double loss;               /* of recent snapshots, from 0 to 1 */
    double centre[3], radius;  /* of its view */
} subscriber_stats;

subscriber_stats subscriber_statistics(const subscriber *self);

/* The snapshot bytes that one component's values have taken so far, over all clients. */
uint64_t replication_component_bytes(const replication *self, uint32_t wire_number);

#endif
