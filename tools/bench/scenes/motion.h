/* Bodies that move as those of real games do. Each kind of motion is a plain simulation, which the
 * scenes game copies into its world. Lengths are metres, and z is up. */
#ifndef TOOLS_BENCH_SCENES_MOTION_H
#define TOOLS_BENCH_SCENES_MOTION_H

#include "scene.h"

#define GRAVITY 9.81

typedef struct body {
    Place place;
    Aim aim;
    Rotation rotation;
} body;

static inline Place place_of(const double at[3])
{
    return (Place){ (float)at[0], (float)at[1], (float)at[2] };
}

typedef struct motion {
    /* NULL when memory runs out. */
    void *(*create)(uint32_t count, uint64_t seed);

    /* Moves on by `dt` seconds, and writes those parts of each body that its scene syncs. */
    void (*step)(void *state, double dt, body *bodies);
    void (*destroy)(void *state);
} motion;

extern const motion steering_motion, orbits_motion;
extern const motion physics_motion; /* only in a build WITH_ODE */

#endif
