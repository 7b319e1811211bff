/* A random game. Each has its own mix of moves, since a fault may need some often and others never.
 *
 * It keeps secrets from the first viewer, the spy: fields that are not synced, the owner's fields
 * of entities that the spy never owns, and all of entities that it never sees. These follow dice of
 * their own, so two games can differ in their secrets alone. */
#ifndef TESTS_SIM_RANDOM_GAME_H
#define TESTS_SIM_RANDOM_GAME_H

#include "tests/sim/random/stage.h"

enum { MAX_MOVES = 16 };

typedef enum secrecy { OPEN, NEVER_THE_SPYS, CONCEALED } secrecy;

typedef struct role {
    secrecy kept;
    double speed; /* in a tick */
    double heading, turn;
} role;

typedef struct random_game {
    stage set;
    uint64_t dice, secret_dice;
    uint32_t weights[MAX_MOVES], total_weight;
    uint32_t moves_per_tick; /* at most */
    bool writes_bad_values;
    role roles[MAX_ACTORS];
} random_game;

/* Only `set`, which is open, and the dice are set beforehand. Spawns the first entities. */
void random_game_start(random_game *self);

/* Makes the next tick's changes. */
void random_game_play(random_game *self);

/* Writes for the next tick, but only the values that are there already. */
void random_game_idle(random_game *self);

#endif
