#include "server/ecs/system.h"

#include "server/ecs/catalog.h"
#include "server/ecs/commands.h"
#include "server/ecs/host.h"
#include "server/ecs/ids.h"
#include "server/ecs/lane.h"
#include "server/ecs/walk.h"

#include <stdatomic.h>

/* How rows are shared out shapes ids and random numbers, so it must not depend on the workers. */
enum {
    MIN_LANE_ROWS = 128,
    MAX_SYSTEM_LANES = 32,
    MAX_LANES = 64,
    SWEEP_TICKS = 256,
};

static uint64_t now_ns(const ecs_store *store)
{
    return store->now_ns ? store->now_ns() : 0;
}

static void walk_system(tw_world *world, const ecs_system *system, uint32_t begin, uint32_t end)
{
    ecs_walk walk = ecs_walk_of(world, system->query, system->run, system->context,
                                world->store->dt * system->every);
    ecs_walk_range(&walk, begin, end);
}

static void begin_system(ecs_store *store, ecs_system *system)
{
    atomic_store_explicit(&store->running, system, memory_order_release);
    ecs_walk_begin(system->query);
    system->runs++;
    system->last_ns = 0;
}

static void charge(ecs_system *system, uint64_t elapsed_ns)
{
    system->last_ns += elapsed_ns;
    system->total_ns += elapsed_ns;
}

static void run_serial(tw_world *world, ecs_system *system)
{
    uint64_t start = now_ns(world->store);
    ecs_enter(world);
    begin_system(world->store, system);
    walk_system(world, system, 0, ECS_WALK_ALL);
    ecs_walk_end(system->query);
    ecs_leave(world);
    charge(system, now_ns(world->store) - start);
}

static bool reserve_lanes(ecs_store *store, uint32_t count)
{
    while (store->lanes.count < count) {
        ecs_lane *lane = calloc(1, sizeof *lane);
        if (!lane || !array_push(&store->lanes, lane)) {
            free(lane);
            return false;
        }
        lane->world = (tw_world){ .store = store, .lane = lane, .depth = 1 };
    }
    return true;
}

void ecs_lanes_free(ecs_store *store)
{
    for (uint32_t i = 0; i < store->lanes.count; i++) {
        array_free(&store->lanes.items[i]->world.commands);
        array_free(&store->lanes.items[i]->claimed);
        free(store->lanes.items[i]);
    }
    array_free(&store->lanes);
}

/* Shares a system out over the lanes from `first` on, and returns how many it took. */
static uint32_t deal_lanes(tw_world *world, ecs_system *system, uint32_t first)
{
    ecs_store *store = world->store;
    uint64_t extent = ecs_walk_extent(store, system->query);
    uint32_t count = (uint32_t)extent / MIN_LANE_ROWS;
    count = count < 1 ? 1 : count > MAX_SYSTEM_LANES ? MAX_SYSTEM_LANES : count;
    if (!reserve_lanes(store, first + count))
        return ecs_fail(world, "out of memory: system %s did not run", system->name);

    begin_system(store, system);
    for (uint32_t i = 0; i < count; i++) {
        ecs_lane *lane = store->lanes.items[first + i];
        lane->system = system;
        lane->begin = (uint32_t)(extent * i / count);
        lane->end = (uint32_t)(extent * (i + 1) / count);
        lane->place = first + i;
        lane->claimed.count = 0;
        memset(lane->world.shortcuts, 0, sizeof lane->world.shortcuts);
        lane->world.random = random_next(&world->random);
    }
    return count;
}

static void run_lane(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const ecs_store *store = context;
    ecs_lane *lane = store->lanes.items[index];
    uint64_t start = now_ns(store);
    walk_system(&lane->world, lane->system, lane->begin, lane->end);
    lane->elapsed_ns = now_ns(store) - start;
}

static void merge_lanes(tw_world *world, uint32_t count)
{
    ecs_lane **lanes = world->store->lanes.items;
    ecs_ids_settle(world, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || lanes[i]->system != lanes[i - 1]->system)
            ecs_walk_end(lanes[i]->system->query);
        charge(lanes[i]->system, lanes[i]->elapsed_ns);
        const char *problem = tw_world_error(&lanes[i]->world);
        if (problem)
            tw_fail(world, problem);
    }
    ecs_enter(world);
    for (uint32_t i = 0; i < count; i++)
        ecs_replay(world, &lanes[i]->world.commands);
    ecs_leave(world);
}

static bool is_due(const ecs_store *store, const ecs_system *system)
{
    return system->every == 1 || store->tick % system->every == 0;
}

/* Runs as many systems from `start` on as may run together, and returns the place after them. */
static uint32_t run_parallel(tw_world *world, uint32_t start)
{
    ecs_store *store = world->store;
    uint32_t lanes = 0;
    uint32_t next = start;
    for (; next < store->schedule.count && lanes + MAX_SYSTEM_LANES <= MAX_LANES; next++) {
        ecs_system *system = store->schedule.items[next];
        if (system->earliest_start > start)
            break;
        if (is_due(store, system))
            lanes += deal_lanes(world, system, lanes);
    }
    for (uint32_t i = 0; i < lanes; i++)
        store->lanes.items[i]->peers = lanes;

    if (store->attachment.self)
        store->attachment.update(store->attachment.self);
    executor_run(store->runner, run_lane, store, lanes);
    merge_lanes(world, lanes);
    return next;
}

static void expire_pointers(ecs_store *store)
{
    if (store->attachment.behind)
        store->attachment.update(store->attachment.self);
}

bool ecs_step(tw_world *world)
{
    ecs_store *store = world->store;
    if (!ecs_check_outside(world, "step the world") || !ecs_schedule(world))
        return false;
    if (++store->tick % SWEEP_TICKS == 0)
        ecs_catalog_sweep(store);

    for (uint32_t next = 0; next < store->schedule.count;) {
        ecs_system *system = store->schedule.items[next];
        expire_pointers(store);
        if (!is_due(store, system)) {
            next++;
        } else if (system->parallel) {
            next = run_parallel(world, next);
        } else {
            run_serial(world, system);
            next++;
        }
    }
    expire_pointers(store);
    atomic_store_explicit(&store->running, NULL, memory_order_release);
    return true;
}

bool tw_world_step(tw_world *world)
{
    return ecs_host(world) ? ecs_fail(world, "cannot step a world that a session hosts")
                           : ecs_step(world);
}
