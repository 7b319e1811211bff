/* Captures entities as versions, once for all clients, and keeps each version for as long as it may
 * serve as a baseline. */
#ifndef SERVER_REPLICATION_HISTORY_H
#define SERVER_REPLICATION_HISTORY_H

#include "common/base/map.h"
#include "server/replication/archive.h"
#include "server/replication/fit.h"
#include "server/replication/plan.h"

/* One entity as one audience sees it. All that a tick reads of it is in one block: this, then its
 * newest version, then a fit for each track of its plan. */
typedef struct replica {
    tw_entity entity;
    plan *steps;
    uint32_t observed_tick; /* its low bits */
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
    ARRAY(uint64_t) block; /* room for any component's */
    number_list numbers;   /* room for every component's */
    hash_map warned;       /* from a leaf to the period of its last warning */
    void (*warn)(void *context, const char *line);
    void *context;
    archive replaced;
    pool replicas;
    plan_table plans;
} history;

/* Only `types`, `warn` and `context` are set beforehand. False when memory runs out. */
bool history_init(history *self);
void history_free(history *self);

/* NULL when memory runs out. */
replica *history_start(history *self, tw_entity entity, audience to, uint8_t teleports);
void history_drop(history *self, replica *dropped);

/* Gives the replica a version of this tick if it changed; that may move it. False when memory runs
 * out. */
bool history_capture(history *self, replica **captured, uint32_t written);

/* Warns of the component's bad values, if it is synced, without making a version. */
void history_inspect(history *self, tw_entity entity, uint32_t ecs_number);

/* The version with these low bits as its tick, if it is older than the newest and still kept. */
const version *history_baseline(const history *self, const replica *of, uint32_t tick);

#endif
