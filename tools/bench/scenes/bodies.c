#include "bodies.h"

#include "motion.h"

#include <stdlib.h>

enum { MAX_PARTS = 2 };

/* What each motion syncs. The components are found by name, as each build of the game has its own.
 */
static const struct body_kind {
    const motion *moves;
    struct {
        const char *name;
        size_t offset;
    } parts[MAX_PARTS];
} kinds[] = {
    [MOTION_STEERING] = { &steering_motion,
                          { { "Place", offsetof(body, place) }, { "Aim", offsetof(body, aim) } } },
    [MOTION_ORBITS] = { &orbits_motion, { { "Place", offsetof(body, place) } } },
#if WITH_ODE
    [MOTION_PHYSICS] = { &physics_motion,
                         { { "FinePlace", offsetof(body, place) },
                           { "Rotation", offsetof(body, rotation) } } },
#else
    [MOTION_PHYSICS] = { NULL },
#endif
};

typedef struct Simulation {
    const struct body_kind *kind;
    void *state;
    body *bodies;
    const tw_component *parts[MAX_PARTS]; /* NULL past the last */
} Simulation;

typedef struct BodyIndex {
    uint32_t index;
} BodyIndex;

const tw_component Simulation_component = { TW_OPAQUE(Simulation), .transient = true };
const tw_component BodyIndex_component = { TW_OPAQUE(BodyIndex) };

static void copy_body(tw_world *world, const Simulation *running, tw_entity entity, uint32_t index)
{
    for (size_t i = 0; i < MAX_PARTS && running->parts[i]; i++)
        tw_component_set(world, entity, running->parts[i],
                         (const char *)&running->bodies[index] + running->kind->parts[i].offset);
}

static void simulate(tw_chunk *chunk)
{
    const Simulation *running = tw_read(chunk, Simulation);
    running->kind->moves->step(running->state, chunk->dt, running->bodies);
}

static void copy_bodies(tw_chunk *chunk)
{
    const Simulation *running = tw_singleton(chunk->world, Simulation);
    const BodyIndex *which = tw_read(chunk, BodyIndex);
    for (uint32_t i = 0; i < chunk->count; i++)
        copy_body(chunk->world, running, chunk->entities[i], which[i].index);
}

void bodies_add_systems(tw_world *world)
{
    tw_system_add(world, simulate, .terms = TW_TERMS(TW_READ(Simulation)));
    tw_system_add(world, copy_bodies, .terms = TW_TERMS(TW_READ(BodyIndex)));
}

static void despawn_all(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        tw_despawn(chunk->world, chunk->entities[i]);
}

/* A simulation is not saved, so restored bodies are replaced. */
void bodies_spawn(tw_world *world, const scene *params)
{
    Simulation running = { .kind = &kinds[params->motion] };
    if (!running.kind->moves) {
        tw_fail(world, "this scene needs a build with ODE, which is Debian's libode-dev");
        return;
    }
    running.bodies = calloc(params->bodies, sizeof(body));
    running.state =
        running.bodies ? running.kind->moves->create(params->bodies, tw_random(world)) : NULL;
    if (!running.state) {
        free(running.bodies);
        tw_fail(world, "out of memory");
        return;
    }
    for (size_t i = 0; i < MAX_PARTS && running.kind->parts[i].name; i++)
        running.parts[i] = tw_component_find(world, running.kind->parts[i].name);
    tw_spawn(world, { &Simulation_component, &running });

    tw_each(world, .run = despawn_all, .terms = TW_TERMS(TW_HAS(BodyIndex)));
    for (uint32_t i = 0; i < params->bodies; i++)
        copy_body(world, &running, tw_spawn(world, TW_WITH(BodyIndex, i)), i);
}

static void free_simulation(tw_chunk *chunk)
{
    const Simulation *running = tw_read(chunk, Simulation);
    running->kind->moves->destroy(running->state);
    free(running->bodies);
}

void bodies_free(tw_world *world)
{
    tw_each(world, .run = free_simulation, .terms = TW_TERMS(TW_READ(Simulation)));
}
