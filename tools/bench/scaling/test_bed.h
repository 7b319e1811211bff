/* A session whose world the benchmark changes between ticks, and its clients on perfect links. */
#ifndef TOOLS_BENCH_SCALING_TEST_BED_H
#define TOOLS_BENCH_SCALING_TEST_BED_H

#include "server/session/session.h"
#include "tools/bench/replication/linked_client.h"

enum { TEST_BED_TICK_RATE = 30 };

typedef struct Spot {
    float x, y;
} Spot;

typedef struct Cargo {
    uint32_t kind;
} Cargo;

/* The position, a synced value, and a tag that is rewound. */
extern const tw_component Spot_component, Cargo_component, Hittable_component;

typedef struct test_bed {
    session *game;
    tw_world *world;
    ARRAY(linked_client) clients;
    message_batch inbox, outbox;
    uint64_t snapshot_bytes;
} test_bed;

/* Each of these exits on failure. The view radius may be infinite. */
void test_bed_open(test_bed *self, float view_radius);
void test_bed_close(test_bed *self);

/* Adds a client, and runs ticks until it is welcomed. Returns its player. */
tw_entity test_bed_join(test_bed *self);

/* Runs one tick, and polls the clients. */
void test_bed_step(test_bed *self);

/* How many entities a client's mirror holds. */
uint32_t test_bed_mirrored(const test_bed *self, uint32_t client);

#endif
