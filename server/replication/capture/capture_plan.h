/* A plan says how to capture an entity that has a given list of components, for one audience.
 * Entities with the same components share a plan, so a capture reads two flat lists and looks
 * nothing up. */
#ifndef SERVER_REPLICATION_CAPTURE_CAPTURE_PLAN_H
#define SERVER_REPLICATION_CAPTURE_CAPTURE_PLAN_H

#include "common/base/map.h"
#include "server/replication/capture/fit.h"
#include "server/replication/capture/schema.h"

/* Bits for what may have changed in an entity since the last tick. Components may share a bit. */
enum {
    WRITTEN_STRUCTURE = 1,
    WRITTEN_NOTHING = 2, /* nothing was written, but the entity must still be captured */
};

static inline uint32_t written_component(uint32_t wire_number)
{
    return 4U << wire_number % 30;
}

typedef ARRAY(uint32_t) number_list;

/* One component. */
typedef struct plan_part {
    const ecs_component *source;
    const layout *fields;
    uint32_t number;
    uint32_t word;        /* where its block starts in a version */
    uint32_t stepped_bit; /* its written bit, or zero if it has only trajectories */
} plan_part;

/* One trajectory of a component. */
typedef struct plan_track {
    const ecs_component *source;
    fit_field field;
    uint32_t number;
    uint32_t word; /* where its words start in a version */
} plan_track;

typedef struct capture_plan {
    uint64_t key;        /* in its table */
    uint32_t references; /* one for each replica */
    audience to;
    uint32_t word_count;
    uint32_t part_count, track_count;
    plan_track *tracks; /* they follow the parts */
    plan_part parts[];
} capture_plan;

/* The plans in use. The zero table is empty. */
typedef struct plan_table {
    ARRAY(capture_plan *) plans;
    hash_map index_by_key;
    pool blocks; /* a pool, because a plan may be created and freed on every tick */
} plan_table;

/* Returns a reference to the plan for these sorted wire numbers. NULL when memory runs out. */
capture_plan *plan_acquire(plan_table *table, const schema *types, const number_list *numbers,
                           audience to);

/* Drops one reference, and frees the plan with the last. */
void plan_release(plan_table *table, capture_plan *released);

void plan_table_free(plan_table *table);

bool plan_has_components(const capture_plan *self, const number_list *numbers);

#endif
