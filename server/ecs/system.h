/* The systems of a world: their order (schedule.c), and running them (step.c). */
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
    char text[];
};

void ecs_systems_free(ecs_store *store);
void ecs_lanes_free(ecs_store *store);

#endif
