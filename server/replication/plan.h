/* How to capture an entity that has a given list of components, for one audience. Entities that are
 * alike share a plan, so a tick goes down two flat lists and looks nothing up. */
#ifndef SERVER_REPLICATION_PLAN_H
#define SERVER_REPLICATION_PLAN_H

#include "server/replication/schema.h"

/* What may have happened to an entity since the last tick, as bits. Components share theirs. */
enum {
    WRITTEN_OUTLINE = 1,
    WRITTEN_NOTHING = 2, /* but it is to be captured all the same */
};

static inline uint32_t written_component(uint32_t wire_number)
{
    return 4U << wire_number % 30;
}

typedef ARRAY(uint32_t) number_list;

/* One of the components. */
typedef struct plan_part {
    const ecs_component *source;
    const layout *shape;
    uint32_t number;
    uint32_t word;        /* where its block starts in a version */
    uint32_t plain_write; /* its written bit, or zero if it has nothing but trajectories */
} plan_part;

/* One of their trajectories. */
typedef struct plan_track {
    const ecs_component *source;
    const leaf *field;
    uint32_t number;
    uint32_t word; /* its first, in a version */
} plan_track;

typedef struct plan {
    struct plan *next; /* in its bucket */
    uint32_t bucket, users;
    audience to;
    uint32_t word_count;
    uint32_t part_count, track_count;
    plan_track *tracks; /* they follow the parts */
    plan_part parts[];
} plan;

enum { PLAN_BUCKETS = 256 };

/* Those in use. The zero table is empty. */
typedef struct plan_table {
    plan *buckets[PLAN_BUCKETS];
    pool blocks; /* the only entity of a kind may come and go on every tick */
} plan_table;

/* For components with these wire numbers, which rise. NULL when memory runs out. */
plan *plan_take(plan_table *table, const schema *types, const number_list *numbers, audience to);

/* Once for each time that it was taken. */
void plan_release(plan_table *table, plan *released);

void plan_table_free(plan_table *table);

bool plan_lists(const plan *self, const number_list *numbers);

#endif
