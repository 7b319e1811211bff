/* What the parts of arena's server share, and clients never see. */
#ifndef ARENA_H
#define ARENA_H

#include "components.h"

#include <tickwire/game.h>

enum { TICK_RATE = 30, INITIAL_CELLS = 5 };

/* Metres a second. */
typedef struct Velocity {
    float x, y;
} Velocity;

typedef struct Gun {
    bool trigger;
    uint32_t reload_ticks;
    uint64_t ready_tick;
} Gun;

/* On a bullet. */
typedef struct Shot {
    tw_entity shooter;
    uint64_t until_tick;
} Shot;

/* When a player may next chat. */
typedef struct Voice {
    uint64_t ready_tick;
} Voice;

/* How many of each thing the settings ask for. Exactly one entity has it. */
typedef struct Stock {
    uint32_t enemies, coins, magnets;
} Stock;

extern const tw_component Velocity_component, Gun_component, Shot_component, Stock_component;
extern const tw_component Voice_component;
extern const tw_component Collectable_component; /* a tag on whatever a player can pick up */

/* Each adds its systems, which run in the order in which they are added. */
void add_movement(tw_world *world);
void add_combat(tw_world *world);
void add_beams(tw_world *world);
void add_pickups(tw_world *world);

void apply_damage(tw_world *world, tw_entity victim, tw_entity shooter, uint8_t damage);

Position random_position(tw_world *world);
void spawn_pickup(tw_world *world, const tw_component *kind, Position position);

/* Finds the nearest living player within `radius`, or zero. */
tw_entity nearest_player(tw_world *world, Position position, double radius);

#endif
