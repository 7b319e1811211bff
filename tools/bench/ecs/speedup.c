#include "tools/bench/ecs/speedup.h"

#include "common/cli/clock.h"
#include "server/ecs/host.h"
#include "server/workers/workers.h"

#include <math.h>

enum { SUBSTEPS = 8, TICKS_PER_ROUND = 3 };

/* Falls towards the origin. */
static void orbit(tw_chunk *chunk)
{
    Location *at = tw_write(chunk, Location);
    Heading *heading = tw_write(chunk, Heading);
    for (uint32_t i = 0; i < chunk->count; i++) {
        for (int substep = 0; substep < SUBSTEPS; substep++) {
            float pull = powf(1 + at[i].x * at[i].x + at[i].y * at[i].y, -1.5F);
            heading[i].x -= at[i].x * pull;
            heading[i].y -= at[i].y * pull;
            move_all(&at[i], &heading[i], 1);
        }
    }
}

static double best_tick_ns(tw_world *world, const executor *runner, double best)
{
    ecs_set_executor(world, runner);
    for (int tick = 0; tick < TICKS_PER_ROUND; tick++) {
        uint64_t start = clock_now_ns();
        tw_world_step(world);
        best = fmin(best, (double)(clock_now_ns() - start));
    }
    return best;
}

static bool compare(tw_world *world, const workload *load, const executor *pair, uint32_t rounds,
                    double *speedup)
{
    tw_spawn_many(
        world,
        TW_PARTS({ &Location_component, load->locations }, { &Heading_component, load->headings }),
        load->count, NULL);
    tw_system_add(world, orbit, .parallel = 1,
                  .terms = TW_TERMS(TW_WRITE(Location), TW_WRITE(Heading)));
    double alone = INFINITY;
    double shared = INFINITY;
    for (uint32_t round = 0; round < rounds; round++) {
        alone = best_tick_ns(world, NULL, alone);
        shared = best_tick_ns(world, pair, shared);
    }
    *speedup = alone / shared;
    return !tw_world_error(world);
}

bool speedup_measure(const workload *load, uint32_t rounds, double *speedup, error *problem)
{
    workers *pool = workers_create(2, problem);
    if (!pool)
        return false;
    const tw_component *const components[] = { &Location_component, &Heading_component, NULL };
    tw_world *world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
    bool measured = world && compare(world, load, workers_executor(pool), rounds, speedup);
    tw_world_destroy(world);
    workers_destroy(pool);
    return measured || error_fail(problem, "out of memory");
}
