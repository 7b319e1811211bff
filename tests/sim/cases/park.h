/* A small game on the rig, for tests of one behaviour each. It has no systems: a test changes the
 * world itself, between ticks. Criterion runs each test in a process of its own. */
#ifndef TESTS_SIM_CASES_PARK_H
#define TESTS_SIM_CASES_PARK_H

#include "tests/sim/rig.h"

#include <criterion/criterion.h>

enum { PARK_RATE = 30, PAGE_WORDS = 1024 };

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
} Card; /* for all, its owner and nobody */

/* Each is half of what an entity may have. */
typedef struct Recto {
    uint64_t words[PAGE_WORDS];
} Recto;
typedef Recto Verso;

extern const tw_component Position_component, Health_component, Noise_component, Target_component,
    Wallet_component, Card_component, Recto_component, Verso_component;

typedef struct visitor {
    rig_client *client;
    tw_client *mirror;
    tw_entity player;
    ARRAY(tw_change) changes; /* all so far */
    ARRAY(uint32_t) bytes;    /* sent to it, by tick */

    /* Sees each letter from the server, and loses it by returning false. Optional. */
    bool (*filter)(struct visitor *self, const message *item);
} visitor;

extern rig *park;
extern tw_world *world;

void park_open(tw_session_options options);

/* With the test's own components, ended by NULL, after those above. */
void park_open_with(const tw_component *const *more, rig_options options);
void park_close(void);

/* A client that starts to connect, and one that has a complete mirror. Each lasts until closing. */
visitor *park_invite(rig_client_options options);
visitor *park_join(void);

/* Runs at least one tick, and on until the visitor has all of the newest. Returns how many. */
uint32_t park_settle(visitor *who);

bool sees(const visitor *who, tw_entity entity);
uint32_t count_seen(const visitor *who);
tw_view *view_of(const visitor *who);

/* The entity's changes so far, as in "spawned +Health ~Health -Health despawned". */
const char *story(const visitor *who, tw_entity entity);

/* Over the newest ticks; and the most over any second. */
uint64_t bytes_in_last(const visitor *who, uint32_t ticks);
uint64_t bytes_in_busiest_second(const visitor *who);

/* Spawns entities with Noise, and changes it on every tick from now on. */
void spawn_noisy(uint32_t count, tw_entity *spawned);

/* Gives it values that do not pack. */
void fill_page(Recto *page, uint64_t seed);

#endif
