/* Satellites on ellipses, and shells on ballistic arcs. Half of each are 100 km from the origin,
 * where a float has hardly more precision than is synced. */
#include "common/base/random.h"
#include "motion.h"

#include <math.h>
#include <stdlib.h>

#define FAR_AWAY 1e5
#define MIN_RADIUS 50.0
#define MAX_RADIUS 1000.0
#define PLANET_PULL 5e4 /* its mass times G: orbits take from 10 s to 15 minutes */
#define MAX_SHELL_SPEED 40.0

typedef struct flyer {
    double place[3], velocity[3]; /* relative to its planet or its gun */
} flyer;

typedef struct orbits {
    uint64_t random;
    uint32_t count;
    flyer flyers[];
} orbits;

static bool is_shell(uint32_t index)
{
    return index % 2;
}

static void start_orbit(flyer *self, uint64_t *random)
{
    double radius = MIN_RADIUS * pow(MAX_RADIUS / MIN_RADIUS, random_between(random, 0, 1));
    double speed = sqrt(PLANET_PULL / radius) * random_between(random, 0.85, 1.15);
    double angle = random_between(random, 0, TURN);
    double tilt = random_between(random, 0, TURN);
    *self = (flyer){ { radius * cos(angle), radius * sin(angle), 0 },
                     { -speed * sin(angle) * cos(tilt), speed * cos(angle) * cos(tilt),
                       speed * sin(tilt) } };
}

/* From where it has landed. */
static void fire_shell(flyer *self, uint64_t *random)
{
    self->place[2] = 0;
    self->velocity[0] = random_between(random, -MAX_SHELL_SPEED, MAX_SHELL_SPEED);
    self->velocity[1] = random_between(random, -MAX_SHELL_SPEED, MAX_SHELL_SPEED);
    self->velocity[2] = random_between(random, MAX_SHELL_SPEED / 4, MAX_SHELL_SPEED);
}

static void *create(uint32_t count, uint64_t seed)
{
    orbits *self = calloc(1, sizeof *self + count * sizeof(flyer));
    if (!self)
        return NULL;
    *self = (orbits){ seed, count };
    for (uint32_t i = 0; i < count; i++)
        (is_shell(i) ? fire_shell : start_orbit)(&self->flyers[i], &self->random);
    return self;
}

static void pull_to_planet(flyer *self, double dt)
{
    double distance = hypot(hypot(self->place[0], self->place[1]), self->place[2]);
    for (int axis = 0; axis < 3; axis++)
        self->velocity[axis] -= PLANET_PULL * self->place[axis] / pow(distance, 3) * dt;
}

static void step(void *state, double dt, body *bodies)
{
    orbits *self = state;
    for (uint32_t i = 0; i < self->count; i++) {
        flyer *each = &self->flyers[i];
        if (!is_shell(i))
            pull_to_planet(each, dt);
        else if (each->place[2] < 0)
            fire_shell(each, &self->random);
        else
            each->velocity[2] -= GRAVITY * dt;
        for (int axis = 0; axis < 3; axis++)
            each->place[axis] += each->velocity[axis] * dt;

        double origin = i / 2 % 2 ? FAR_AWAY / sqrt(2) : 0;
        bodies[i].place = place_of(
            (double[]){ origin + each->place[0], origin + each->place[1], each->place[2] });
    }
}

const motion orbits_motion = { create, step, free };
