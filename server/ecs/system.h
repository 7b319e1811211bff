/* Systems and their parallel jobs. schedule.c orders the systems, and step.c runs them. */
#ifndef SERVER_ECS_SYSTEM_H
#define SERVER_ECS_SYSTEM_H

#include "server/ecs/world.h"

struct ecs_system {
    const char *name, *after, *before; /* in `text` */
    void (*run)(tw_chunk *chunk);
    void *context;
    ecs_query *query;
    int32_t phase;
    uint32_t every;
    bool parallel;
    uint32_t earliest_start; /* it may run beside the systems from this place in the schedule on */
    enum { ECS_UNPLACED, ECS_PLACING, ECS_PLACED } mark;
    uint64_t runs, last_ns, total_ns;
    uint64_t worst_step_ns[2]; /* its part of each of the storage's `worst_steps` */
    char text[];
};

/* One job of a parallel system. Its results depend on its place among the jobs, never on the thread
 * that runs it, so they are the same with any number of workers. */
struct ecs_parallel_job {
    tw_world world;
    ecs_system *system;
    uint32_t begin, end;       /* its range of the query's candidates */
    uint32_t place, job_count; /* among the jobs that run together */
    ARRAY(tw_entity) claimed;  /* ids for its spawns, not yet recorded */
    uint64_t elapsed_ns;
};

void ecs_systems_free(ecs_storage *storage);
void ecs_jobs_free(ecs_storage *storage);
void ecs_validate_step(const tw_world *world);

#endif
