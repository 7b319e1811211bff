/* The scenes on which replication is measured, and the data that they sync. Lengths are metres.
 * The world is a square from (0, 0) to (side, side). */
#ifndef TOOLS_BENCH_SCENES_SCENE_H
#define TOOLS_BENCH_SCENES_SCENE_H

#include <tickwire/schema.h>

#define TURN 6.283185307179586
#define POSITION_PRECISION 0.01
#define HEADING_PRECISION (TURN / 1024)
#define FINE_PRECISION 0.001
#define AIM_PRECISION (TURN / 4096)
#define ROTATION_PRECISION 0.0056 /* three parts of 9 bits */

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

/* The bodies of motion.h have these instead. */
typedef struct Place {
    float x, y, z;
} Place, FinePlace;

typedef struct Aim {
    float yaw, pitch;
} Aim;

typedef struct Rotation {
    tw_quat value;
} Rotation;

typedef enum motion_kind { MOTION_STEERING, MOTION_PHYSICS, MOTION_ORBITS } motion_kind;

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
    float view_radius;  /* zero for everything */
    bool erratic;       /* every wanderer and avatar picks a new direction on every tick */
    uint32_t bodies;    /* with any, the clients only watch */
    motion_kind motion; /* of the bodies */
} scene;

/* Ended by NULL. */
extern const char *const scene_names[];

/* The scene with `scale` times its entities and clients, at the same density. */
bool scene_find(const char *name, double scale, scene *found);

#endif
