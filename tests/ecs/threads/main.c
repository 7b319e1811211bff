/* Plays the same worlds on 1, 2 and 8 workers, several at once as a daemon does, and compares their
 * hashes with those of serial runs. It is built with ThreadSanitizer, which Criterion cannot be. */
#include "server/ecs/host.h"
#include "server/workers/workers.h"
#include "tests/ecs/colony.h"

#include <stdio.h>

enum { WORLDS = 3, POPULATION = 1500, TICKS = 24 };

typedef struct match {
    workers_task task;
    uint64_t seed;
    const executor *runner;
    uint64_t hash;
} match;

static _Noreturn void fail(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    abort();
}

static void play(void *context)
{
    match *game = context;
    tw_world *world = colony_create(game->seed, POPULATION);
    ecs_set_executor(world, game->runner);
    for (int tick = 0; tick < TICKS; tick++)
        tw_world_step(world);
    const char *problem = tw_world_error(world);
    if (problem)
        fail(problem);
    uint32_t shadows = tw_component_count(world, tw_component_find(world, "Stunned"));
    if (shadows != POPULATION || ecs_entity_count(world) != 2 * POPULATION + 1)
        fail("not everyone was reborn, with one shadow");
    game->hash = tw_world_hash(world);
    tw_world_destroy(world);
}

static void compare(uint32_t worker_count, const match *serial)
{
    error problem;
    workers *pool = workers_create(worker_count, &problem);
    if (!pool)
        fail(problem.text);
    match games[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        games[i] = (match){ { .run = play, .context = &games[i] },
                            .seed = serial[i].seed,
                            .runner = workers_executor(pool) };
        workers_queue(pool, &games[i].task);
        workers_wake(pool, 1);
    }
    match outside = { .seed = serial[0].seed, .runner = workers_executor(pool) };
    play(&outside);
    workers_destroy(pool);

    for (int i = 0; i < WORLDS; i++)
        if (games[i].hash != serial[i].hash || outside.hash != serial[0].hash)
            fail("a world's hash depends on the workers");
}

int main(void)
{
    match serial[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        serial[i] = (match){ .seed = (uint64_t)i };
        play(&serial[i]);
    }
    if (serial[0].hash == serial[1].hash)
        fail("the hash ignores the seed");
    compare(1, serial);
    compare(2, serial);
    compare(8, serial);
    return 0;
}
