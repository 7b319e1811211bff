/* A random game. Each has its own mix of actions, because a bug may need some actions often and
 * others never.
 *
 * The game keeps secrets from client 0: fields that are not synced, the owner's fields of entities
 * that client 0 never owns, and everything about entities that it never sees. Secrets have their
 * own generator, so two games can differ in their secrets alone. */
#ifndef TESTS_SIMULATION_GAME_H
#define TESTS_SIMULATION_GAME_H

#include "tests/simulation/editor.h"

enum { MAX_ACTIONS = 16 };

typedef enum secrecy { OPEN, NEVER_OWNED_BY_CLIENT_0, CONCEALED } secrecy;

typedef struct behaviour {
    secrecy level;
    double speed; /* in a tick */
    double heading, turn;
} behaviour;

typedef struct random_game {
    world_editor editor;
    uint64_t rng, secret_rng;
    uint32_t weights[MAX_ACTIONS], total_weight;
    uint32_t actions_per_tick; /* at most */
    uint32_t spawned;          /* so far, not counting players */
    bool writes_bad_values;
    behaviour behaviours[MAX_ENTITIES];
} random_game;

/* Spawns the first entities. The caller first opens `editor` and seeds both generators. */
void random_game_start(random_game *self);

/* Makes the next tick's changes. */
void random_game_play(random_game *self);

/* Writes components for the next tick, without changing any value. */
void random_game_idle(random_game *self);

#endif
