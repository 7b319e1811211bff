/* One job of a parallel system. What it does depends on its place among the jobs, never on the
 * thread that runs it, so the outcome is the same with any number of workers. */
#ifndef SERVER_ECS_LANE_H
#define SERVER_ECS_LANE_H

#include "server/ecs/world.h"

struct ecs_lane {
    tw_world world;
    ecs_system *system;
    uint32_t begin, end;      /* its share of the query's extent */
    uint32_t place, peers;    /* among the jobs that run together, itself included */
    ARRAY(tw_entity) claimed; /* ids for its spawns, not yet recorded */
    uint64_t elapsed_ns;
};

#endif
