/* The scenes on which replication is measured, and the data that they sync. Lengths are metres.
 * The world is a square from (0, 0) to (side, side). */
#ifndef TOOLS_BENCH_SCENES_SCENE_H
#define TOOLS_BENCH_SCENES_SCENE_H

#include <stdbool.h>
#include <stdint.h>

#define TURN 6.283185307179586
#define POSITION_PRECISION 0.01
#define HEADING_PRECISION (TURN / 1024)

#define SCENE_MIN_SCALE 0.01
#define SCENE_MAX_SCALE 20

/* Sleepers are in a separate square, this far east of the world. */
#define SCENE_SLEEPER_GAP 1000

typedef struct Position {
    float x, y;
} Position;

typedef struct Heading {
    float angle;
} Heading;

typedef struct Health {
    uint8_t hp;
} Health;

enum { KIND_AVATAR, KIND_WANDERER, KIND_PROP, KIND_BULLET };

typedef struct Kind {
    uint8_t kind;
} Kind;

typedef struct scene {
    uint32_t sessions;
    uint32_t clients, wanderers, props, bullets; /* in each session */
    uint32_t sleepers;                           /* props that nobody sees */
    uint32_t churn;                              /* wanderers replaced each tick */
    uint32_t tick_rate;
    uint32_t bytes_per_second; /* each client's budget; zero for none */
    float side, sleeper_side;
    float view_radius; /* zero for everything */
    bool erratic;      /* every wanderer and avatar picks a new direction on every tick */
} scene;

/* Ended by NULL. */
extern const char *const scene_names[];

/* The scene with `scale` times its entities and clients, at the same density. */
bool scene_find(const char *name, double scale, scene *found);

#endif
