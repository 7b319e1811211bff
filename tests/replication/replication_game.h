/* A small game on the rig, for tests of one behaviour each. It has no systems: a test changes the
 * world itself, between ticks. Criterion runs each test in its own process, so globals are safe. */
#ifndef TESTS_REPLICATION_REPLICATION_GAME_H
#define TESTS_REPLICATION_REPLICATION_GAME_H

#include "tests/sim/rig.h"

#include <criterion/criterion.h>

enum { TICK_RATE = 30, BLOCK_WORDS = 1024 };

typedef struct Position {
    float x, y;
} Position; /* TW_LINEAR, to 0.01 */
typedef struct Health {
    int32_t points;
} Health;
typedef struct Noise {
    double value;
} Noise; /* exact, so eight bytes for each change */
typedef struct Target {
    tw_entity entity;
} Target;
typedef struct Wallet {
    uint32_t gold;
} Wallet; /* for its owner */
typedef struct Card {
    uint32_t back, face, next;
} Card; /* `back` is for everyone, `face` for the owner, `next` for nobody */

/* Each of these two is half of the synced bytes that an entity may have. */
typedef struct BlockA {
    uint64_t words[BLOCK_WORDS];
} BlockA;
typedef BlockA BlockB;

extern const tw_component Position_component, Health_component, Noise_component, Target_component,
    Wallet_component, Card_component, BlockA_component, BlockB_component;

typedef struct test_client {
    rig_client *client;
    tw_client *mirror;
    tw_entity player;
    ARRAY(tw_change) changes; /* all so far */
    ARRAY(uint32_t) bytes;    /* sent to it, by tick */

    /* Sees each message from the server, and drops it by returning false. Optional. */
    bool (*filter)(struct test_client *self, const message *packet);
} test_client;

extern rig *game_rig;
extern tw_world *world;

void game_open(tw_session_options options);

/* With the test's own components, ended by NULL, after those above. */
void game_open_with(const tw_component *const *more, rig_options options);
void game_close(void);

/* Both connect a client, which game_close frees. The second waits for a complete mirror. */
test_client *game_connect(rig_client_options options);
test_client *game_join(void);

/* Runs ticks, at least one, until the client's mirror is complete. Returns how many. */
uint32_t game_run_until_complete(test_client *client);

bool sees(const test_client *client, tw_entity entity);
uint32_t count_seen(const test_client *client);
tw_view *view_of(const test_client *client);

/* The entity's changes so far, as in "spawned +Health ~Health -Health despawned". */
const char *change_history(const test_client *client, tw_entity entity);

/* Bytes sent to the client in the last ticks, and in its busiest second. */
uint64_t bytes_in_last(const test_client *client, uint32_t ticks);
uint64_t bytes_in_busiest_second(const test_client *client);

/* Spawns entities with Noise, and changes it on every tick from now on. */
void spawn_noisy(uint32_t count, tw_entity *spawned);

/* Fills it with values that do not compress. */
void fill_randomly(BlockA *block, uint64_t seed);

#endif
