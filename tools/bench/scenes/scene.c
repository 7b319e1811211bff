#include "scene.h"

#include <math.h>
#include <string.h>

#define PLAZA_SETTINGS                                                              \
    .sessions = 1, .clients = 1000, .wanderers = 4000, .props = 5000, .side = 2000, \
    .tick_rate = 30, .view_radius = 160, .churn = 10

enum { PLAZA, SHOOTER, ROOMS, SLEEPY, CROWD, JITTER, STEERING, PHYSICS, ORBITS, SCENES };

const char *const scene_names[SCENES + 1] = {
    [PLAZA] = "plaza",       [SHOOTER] = "shooter", [ROOMS] = "rooms",
    [SLEEPY] = "sleepy",     [CROWD] = "crowd",     [JITTER] = "jitter",
    [STEERING] = "steering", [PHYSICS] = "physics", [ORBITS] = "orbits",
};

/* clang-format off */
static const scene scenes[SCENES] = {
    [PLAZA] = { PLAZA_SETTINGS },
    [SHOOTER] = { .sessions = 1, .clients = 32, .wanderers = 150, .bullets = 2000, .side = 200,
                  .tick_rate = 60 },
    [ROOMS] = { .sessions = 200, .clients = 8, .wanderers = 42, .props = 50, .side = 100,
                .tick_rate = 30 },
    [SLEEPY] = { PLAZA_SETTINGS, .sleepers = 990000, .sleeper_side = 20000 },
    [CROWD] = { .sessions = 1, .clients = 500, .wanderers = 1500, .side = 100, .tick_rate = 30,
                .bytes_per_second = 32000 },
    [JITTER] = { PLAZA_SETTINGS, .erratic = true },
    [STEERING] = { .sessions = 1, .clients = 16, .tick_rate = 60, .bodies = 64,
                   .motion = MOTION_STEERING },
    [PHYSICS] = { .sessions = 1, .clients = 16, .tick_rate = 60, .bodies = 900,
                  .motion = MOTION_PHYSICS },
    [ORBITS] = { .sessions = 1, .clients = 16, .tick_rate = 20, .bodies = 200,
                 .motion = MOTION_ORBITS },
};
/* clang-format on */

/* A count that is not zero stays at least one. */
static uint32_t scaled(uint32_t count, double scale)
{
    return count ? (uint32_t)fmax(1, round(count * scale)) : 0;
}

bool scene_find(const char *name, double scale, scene *found)
{
    size_t index = 0;
    while (index < SCENES && strcmp(name, scene_names[index]) != 0)
        index++;
    if (index == SCENES)
        return false;

    *found = scenes[index];
    found->clients = scaled(found->clients, scale);
    found->wanderers = scaled(found->wanderers, scale);
    found->props = scaled(found->props, scale);
    found->bullets = scaled(found->bullets, scale);
    found->sleepers = scaled(found->sleepers, scale);
    found->bodies = scaled(found->bodies, scale);
    found->churn = scaled(found->churn, scale);
    found->side *= (float)sqrt(scale);
    found->sleeper_side *= (float)sqrt(scale);
    return true;
}
