/* Players of a first-person game: keys that change abruptly, jumps, and a hand on a mouse. */
#include "common/base/random.h"
#include "motion.h"

#include <math.h>
#include <stdlib.h>

#define SIDE 100.0
#define RUN_SPEED 6.0
#define ACCELERATION 60.0 /* full speed in a tenth of a second */
#define JUMP_SPEED 5.0
#define KEY_CHANGES_PER_SECOND 2.0
#define JUMPS_PER_SECOND 0.3
#define SWEEPS_PER_SECOND 3.0
#define MAX_SWEEP_RATE 4.0 /* radians a second */
#define HAND_SECONDS 0.05  /* for the mouse to follow the intention */
#define TREMOR 0.004       /* radians, on each tick */

typedef struct runner {
    double place[3], velocity[3];
    double forward, right; /* the keys: -1, 0 or 1 */
    double aim[2], aim_rate[2], sweep_rate[2];
} runner;

typedef struct steering {
    uint64_t random;
    uint32_t count;
    runner runners[];
} steering;

static void *create(uint32_t count, uint64_t seed)
{
    steering *self = calloc(1, sizeof *self + count * sizeof(runner));
    if (!self)
        return NULL;
    *self = (steering){ seed, count };
    for (runner *each = self->runners; each < self->runners + count; each++) {
        each->place[0] = random_between(&self->random, 0, SIDE);
        each->place[1] = random_between(&self->random, 0, SIDE);
        each->aim[0] = random_between(&self->random, 0, TURN);
    }
    return self;
}

static bool happens(uint64_t *random, double probability)
{
    return random_between(random, 0, 1) < probability;
}

static void move_mouse(runner *self, uint64_t *random, double dt)
{
    if (happens(random, SWEEPS_PER_SECOND * dt)) {
        double effort = MAX_SWEEP_RATE * pow(random_between(random, 0, 1), 2);
        self->sweep_rate[0] = random_between(random, -effort, effort);
        self->sweep_rate[1] = random_between(random, -effort, effort) / 4 - self->aim[1];
    }
    for (int axis = 0; axis < 2; axis++) {
        self->aim_rate[axis] += (self->sweep_rate[axis] - self->aim_rate[axis]) * dt / HAND_SECONDS;
        self->aim[axis] += self->aim_rate[axis] * dt + random_between(random, -TREMOR, TREMOR);
    }
    self->aim[0] -= TURN * floor(self->aim[0] / TURN);
    self->aim[1] = fmin(fmax(self->aim[1], -TURN / 4), TURN / 4);
}

static void press_keys(runner *self, uint64_t *random, double dt)
{
    static const double forward[] = { 1, 1, 0, 0, -1 }, right[] = { -1, 0, 0, 0, 1 };
    if (happens(random, KEY_CHANGES_PER_SECOND * dt)) {
        self->forward = forward[random_below(random, 5)];
        self->right = right[random_below(random, 5)];
    }
    if (self->place[2] == 0 && happens(random, JUMPS_PER_SECOND * dt))
        self->velocity[2] = JUMP_SPEED;
}

static void run(runner *self, double dt)
{
    double speed = RUN_SPEED / fmax(hypot(self->forward, self->right), 1);
    double along = cos(self->aim[0]) * speed, across = sin(self->aim[0]) * speed;
    double wanted[] = { self->forward * along + self->right * across - self->velocity[0],
                        self->forward * across - self->right * along - self->velocity[1] };
    double share = ACCELERATION * dt / fmax(hypot(wanted[0], wanted[1]), ACCELERATION * dt);
    for (int axis = 0; axis < 2; axis++) {
        self->velocity[axis] += wanted[axis] * share;
        self->place[axis] = fmin(fmax(self->place[axis] + self->velocity[axis] * dt, 0), SIDE);
    }
    self->place[2] = fmax(self->place[2] + self->velocity[2] * dt, 0);
    self->velocity[2] = self->place[2] > 0 ? self->velocity[2] - GRAVITY * dt : 0;
}

static void step(void *state, double dt, body *bodies)
{
    steering *self = state;
    for (uint32_t i = 0; i < self->count; i++) {
        runner *each = &self->runners[i];
        move_mouse(each, &self->random, dt);
        press_keys(each, &self->random, dt);
        run(each, dt);
        bodies[i].place = place_of(each->place);
        bodies[i].aim = (Aim){ (float)each->aim[0], (float)each->aim[1] };
    }
}

const motion steering_motion = { create, step, free };
