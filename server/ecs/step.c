#include "server/ecs/system.h"

#include "common/base/validate.h"
#include "server/ecs/host.h"
#include "server/ecs/ids.h"
#include "server/ecs/iterator.h"
#include "server/ecs/sync.h"
#include "server/ecs/table_index.h"

#include <stdatomic.h>

/* The split into jobs affects ids and random numbers, so it must not depend on the workers. */
enum {
    MIN_JOB_ROWS = 128,
    MAX_SYSTEM_JOBS = 32,
    SWEEP_TICKS = 256,
};

enum { WORST_STEP_PERIOD_S = 15 };

static uint64_t now_ns(const ecs_storage *storage)
{
    return storage->now_ns ? storage->now_ns() : 0;
}

static void iterate_system(tw_world *world, const ecs_system *system, uint32_t begin, uint32_t end)
{
    ecs_iterator iter = ecs_iterator_of(world, system->query, system->run, system->context,
                                        world->storage->dt * system->every);
    ecs_iterate_range(&iter, begin, end);
}

static void set_running(const ecs_system *_Atomic *running, const ecs_system *system)
{
    atomic_store_explicit(running, system, memory_order_release);
}

static void begin_system(ecs_system *system)
{
    ecs_iterator_begin(system->query);
    system->runs++;
    system->last_ns = 0;
}

static void add_time(ecs_system *system, uint64_t elapsed_ns)
{
    system->last_ns += elapsed_ns;
    system->total_ns += elapsed_ns;
}

static void run_serial(tw_world *world, ecs_system *system)
{
    uint64_t start = now_ns(world->storage);
    ecs_defer_begin(world);
    set_running(&world->storage->running, system);
    begin_system(system);
    iterate_system(world, system, 0, ECS_ALL_ROWS);
    ecs_iterator_end(system->query);
    ecs_defer_end(world);
    set_running(&world->storage->running, NULL);
    add_time(system, now_ns(world->storage) - start);
}

static bool reserve_jobs(ecs_storage *storage, uint32_t count)
{
    while (storage->jobs.count < count) {
        ecs_parallel_job *job = calloc(1, sizeof *job);
        if (!job || !array_push(&storage->jobs, job)) {
            free(job);
            return false;
        }
        job->world = (tw_world){ .storage = storage, .job = job, .depth = 1 };
    }
    return true;
}

void ecs_jobs_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->jobs.count; i++) {
        array_free(&storage->jobs.items[i]->world.commands);
        array_free(&storage->jobs.items[i]->claimed);
        free(storage->jobs.items[i]);
    }
    array_free(&storage->jobs);
}

/* Splits a system into the jobs from `first` on, and returns how many it used. */
static uint32_t split_into_jobs(tw_world *world, ecs_system *system, uint32_t first)
{
    ecs_storage *storage = world->storage;
    uint64_t candidates = ecs_iterator_candidates(storage, system->query);
    uint32_t count = (uint32_t)candidates / MIN_JOB_ROWS;
    count = count < 1 ? 1 : count > MAX_SYSTEM_JOBS ? MAX_SYSTEM_JOBS : count;
    if (!reserve_jobs(storage, first + count))
        return ecs_fail(world, "out of memory: system %s did not run", system->name);

    begin_system(system);
    for (uint32_t i = 0; i < count; i++) {
        ecs_parallel_job *job = storage->jobs.items[first + i];
        job->system = system;
        job->begin = (uint32_t)(candidates * i / count);
        job->end = (uint32_t)(candidates * (i + 1) / count);
        job->place = first + i;
        job->claimed.count = 0;
        memset(job->world.component_cache, 0, sizeof job->world.component_cache);
        job->world.random = random_next(&world->random);
    }
    return count;
}

static void run_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    ecs_storage *storage = context;
    ecs_parallel_job *job = storage->jobs.items[index];
    uint64_t start = now_ns(storage);
    set_running(&storage->running_jobs[index], job->system);
    iterate_system(&job->world, job->system, job->begin, job->end);
    set_running(&storage->running_jobs[index], NULL);
    job->elapsed_ns = now_ns(storage) - start;
}

static void merge_jobs(tw_world *world, uint32_t count)
{
    ecs_parallel_job **jobs = world->storage->jobs.items;
    ecs_ids_commit_claims(world, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || jobs[i]->system != jobs[i - 1]->system)
            ecs_iterator_end(jobs[i]->system->query);
        add_time(jobs[i]->system, jobs[i]->elapsed_ns);
        const char *problem = tw_world_error(&jobs[i]->world);
        if (problem)
            tw_fail(world, problem);
    }
    ecs_defer_begin(world);
    for (uint32_t i = 0; i < count; i++) {
        set_running(&world->storage->running, jobs[i]->system);
        ecs_apply_commands(world, &jobs[i]->world.commands);
    }
    ecs_defer_end(world);
    set_running(&world->storage->running, NULL);
}

static bool is_due(const ecs_storage *storage, const ecs_system *system)
{
    return system->every == 1 || storage->tick % system->every == 0;
}

/* Runs as many systems from `start` on as may run together, and returns the place after them. */
static uint32_t run_parallel(tw_world *world, uint32_t start)
{
    ecs_storage *storage = world->storage;
    uint32_t jobs = 0;
    uint32_t next = start;
    for (; next < storage->schedule.count && jobs + MAX_SYSTEM_JOBS <= ECS_MAX_JOBS; next++) {
        ecs_system *system = storage->schedule.items[next];
        if (system->earliest_start > start)
            break;
        if (is_due(storage, system))
            jobs += split_into_jobs(world, system, jobs);
    }
    for (uint32_t i = 0; i < jobs; i++)
        storage->jobs.items[i]->job_count = jobs;

    if (storage->attachment.self)
        storage->attachment.update(storage->attachment.self);
    executor_run(storage->runner, run_job, storage, jobs);
    merge_jobs(world, jobs);
    return next;
}

static uint64_t time_in_this_step(const ecs_storage *storage, const ecs_system *system)
{
    return is_due(storage, system) ? system->last_ns : 0;
}

static void begin_period(ecs_storage *storage)
{
    storage->period_age_s = 0;
    storage->worst_steps[1] = storage->worst_steps[0];
    storage->worst_steps[0] = (ecs_step_time){ 0 };
    for (uint32_t i = 0; i < storage->schedule.count; i++) {
        ecs_system *system = storage->schedule.items[i];
        system->worst_step_ns[1] = system->worst_step_ns[0];
    }
}

/* A mean hides a rare slow step. Two periods are kept, so that one is always complete. */
static void record_if_worst(ecs_storage *storage)
{
    storage->period_age_s += storage->dt;
    if (storage->period_age_s > WORST_STEP_PERIOD_S)
        begin_period(storage);
    uint64_t systems_ns = 0;
    for (uint32_t i = 0; i < storage->schedule.count; i++)
        systems_ns += time_in_this_step(storage, storage->schedule.items[i]);
    if (systems_ns < storage->worst_steps[0].systems_ns)
        return;
    storage->worst_steps[0] = (ecs_step_time){ storage->tick, systems_ns };
    for (uint32_t i = 0; i < storage->schedule.count; i++) {
        ecs_system *system = storage->schedule.items[i];
        system->worst_step_ns[0] = time_in_this_step(storage, system);
    }
}

static void expire_pointers(ecs_storage *storage)
{
    if (storage->attachment.self)
        storage->attachment.pointers_expired(storage->attachment.self);
}

bool ecs_step(tw_world *world)
{
    ecs_storage *storage = world->storage;
    if (!ecs_check_outside(world, "step the world") || !ecs_schedule(world))
        return false;
    if (++storage->tick % SWEEP_TICKS == 0)
        ecs_tables_sweep(storage);

    for (uint32_t next = 0; next < storage->schedule.count;) {
        ecs_system *system = storage->schedule.items[next];
        expire_pointers(storage);
        if (!is_due(storage, system)) {
            next++;
        } else if (system->parallel) {
            next = run_parallel(world, next);
        } else {
            run_serial(world, system);
            next++;
        }
    }
    expire_pointers(storage);
    if (storage->now_ns)
        record_if_worst(storage);
    VALIDATE(ecs_validate_step(world));
    return true;
}

bool tw_world_step(tw_world *world)
{
    return ecs_host(world) ? ecs_fail(world, "cannot step a world that a session hosts")
                           : ecs_step(world);
}
