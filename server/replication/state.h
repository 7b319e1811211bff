/* The state of one world's replication. */
#ifndef SERVER_REPLICATION_STATE_H
#define SERVER_REPLICATION_STATE_H

#include "server/replication/sending/worker.h"

struct replication {
    schema types;
    replication_rules rules;
    const executor *runner;
    ARRAY(worker_state) workers;
    ARRAY(subscriber *) subscribers;
    ARRAY(uint64_t) component_bits;
    uint64_t now_us;
    bool sends; /* on this tick */
    bool has_own_tick;
    uint64_t own_tick;
    ecs_change_log *view_writes;
    bool views_changed; /* a tw_view or the list of subscribers, since the last read */
    replicated_entities entities;
};

static inline uint64_t replication_current_tick(const replication *self)
{
    return self->has_own_tick ? self->own_tick : tw_world_tick(self->types.world);
}

#endif
