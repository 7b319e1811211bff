/* Captures entities as versions, once for all clients, and keeps each version for as long as it may
 * serve as a baseline. */
#ifndef SERVER_REPLICATION_CAPTURE_HISTORY_H
#define SERVER_REPLICATION_CAPTURE_HISTORY_H

#include "server/replication/capture/archive.h"
#include "server/replication/capture/capture_plan.h"
#include "server/replication/capture/fit_policy.h"

/* One entity as one audience sees it. All that a tick reads is in one block of memory: this struct,
 * the newest version, and then a fit for each track of the plan. */
typedef struct replica {
    tw_entity entity;
    capture_plan *plan;
    uint32_t observed_tick; /* the low 32 bits */
    fit_policy policy;
    uint8_t teleports;
    bool moving; /* a trajectory has a rate, so it must be captured even if nothing is written */
} replica;

static inline const version *replica_newest(const replica *self)
{
    return (const version *)(self + 1);
}

typedef struct history {
    const schema *types;
    uint64_t tick;
    ARRAY(uint64_t) block; /* scratch space for the words of any one component */
    number_list numbers;   /* scratch space for the numbers of all components */
    hash_map warned;       /* from a leaf to the period of its last warning */
    void (*warn)(void *context, const char *line);
    void *context;
    archive replaced;
    pool replicas;
    plan_table plans;
} history;

/* The caller first sets `types`, `warn` and `context`. False when memory runs out. */
bool history_init(history *self);
void history_free(history *self);

/* Captures an entity for the first time. NULL when memory runs out. */
replica *history_create_replica(history *self, tw_entity entity, audience to, uint8_t teleports);
void history_destroy_replica(history *self, replica *captured);

/* Gives the replica a version of this tick if the entity changed. The replica may move in memory.
 * False when memory runs out. */
bool history_capture(history *self, replica **captured, uint32_t written);

/* Logs the bad values of a synced component, without making a version. */
void history_check_values(history *self, tw_entity entity, uint32_t ecs_number);

/* The version that this one replaced, or NULL. After the grace period, that one has been freed. */
static inline const version *history_previous(const history *self, const version *later)
{
    return self->tick - later->tick < VERSION_GRACE_TICKS ? later->next : NULL;
}

#endif
