/* What arena's server and its clients share: compile components.c and walk.c into both. Lengths
 * are metres, and angles are radians from the x axis. */
#ifndef ARENA_COMPONENTS_H
#define ARENA_COMPONENTS_H

#include <tickwire/synced.h>

enum {
    ARENA_SIDE = 200, /* the arena is a square with a corner at (0, 0) */
    FULL_HEALTH = 100,
    ENEMY_HEALTH = 50,
    MAX_CELLS = 10,
    SHOTS_PER_SECOND = 10,
    BULLET_SPEED = 30,
    BEAMS_PER_SECOND = 2,
    BEAM_RANGE = 40,
};

#define BODY_RADIUS 0.75

typedef struct Position {
    float x, y;
} Position;

typedef struct Heading {
    float angle;
} Heading;

/* On whatever can be hit. A player loses it on dying. */
typedef struct Health {
    uint8_t points;
} Health;

typedef struct Player {
    char name[TW_MAX_NAME + 1];
    uint32_t coins, kills;
} Player;

/* Sent only to its owner. A beam uses one energy cell, and a coin gives one. */
typedef struct Inventory {
    uint8_t cells;
    uint64_t beam_ready_tick;
} Inventory;

/* What a player needs to know of their gun to predict its bullets. `count` is each one's key. */
typedef struct Shots {
    uint32_t count;
    uint64_t ready_tick;
} Shots;

/* On a player who is waiting to respawn. */
typedef struct Dead {
    uint64_t until_tick;
} Dead;

/* On a player who has picked up a magnet. */
typedef struct Magnetic {
    uint64_t until_tick;
} Magnetic;

/* What a client sends. */
typedef struct Controls {
    float move_x, move_y; /* from -1 to 1 */
    float aim;
    bool fire, beam;
} Controls;

/* Events. A client sends a Say, and the server the others. */

typedef struct Say {
    char text[200];
} Say;

typedef struct Chat {
    char name[TW_MAX_NAME + 1]; /* empty if it is from the admin API */
    char text[200];
} Chat;

typedef struct Kill {
    char killer[TW_MAX_NAME + 1]; /* empty if the killer is not a player */
    char victim[TW_MAX_NAME + 1];
} Kill;

typedef struct Beam {
    tw_entity shooter, victim;
    Position from, to;
} Beam;

extern const tw_component Position_component, Heading_component, Health_component;
extern const tw_component Player_component, Dead_component, Magnetic_component, Controls_component;
extern const tw_component Inventory_component, Shots_component;
extern const tw_component Say_component, Chat_component, Kill_component, Beam_component;

/* Tags, which say what an entity is. */
extern const tw_component Enemy_component, Bullet_component, Coin_component, Magnet_component;

#define ARENA_SHARED_COMPONENTS                                                      \
    &Position_component, &Heading_component, &Health_component, &Player_component,   \
        &Dead_component, &Magnetic_component, &Controls_component, &Enemy_component, \
        &Bullet_component, &Coin_component, &Magnet_component, &Inventory_component, \
        &Shots_component, &tw_spawn_key_component
#define ARENA_SERVER_EVENTS &Chat_component, &Kill_component, &Beam_component
#define ARENA_CLIENT_EVENTS &Say_component

/* One tick of a living player's movement. */
void walk(Position *position, Heading *heading, const Controls *controls, float dt);

#endif
