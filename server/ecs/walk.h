/* Walks the entities that match a query and hands them over in chunks, between ecs_enter and
 * ecs_leave. It starts from whatever is likely to be fewest: what changed, the smallest sparse
 * set, or the matching tables. */
#ifndef SERVER_ECS_WALK_H
#define SERVER_ECS_WALK_H

#include "server/ecs/query.h"
#include "server/ecs/watcher.h"

#define ECS_WALK_ALL UINT32_MAX

typedef struct ecs_walk {
    tw_chunk chunk; /* first, so that a chunk leads back to its walk */
    const ecs_query *query;
    void (*run)(tw_chunk *chunk);
    const ecs_table *table; /* where the chunk lies */
    uint32_t row;
    uint32_t row_terms; /* those of the query that are left to test */
    uint32_t written;   /* a bit for each term that the chunk was written through */

    /* Copies from the query and the table, for which each chunk's loop would otherwise wait. */
    const ecs_term *terms;
    uint32_t term_count;
    uint32_t table_id;
} ecs_walk;

static inline ecs_walk ecs_walk_of(tw_world *world, const ecs_query *query,
                                   void (*run)(tw_chunk *chunk), void *context, double dt)
{
    return (ecs_walk){
        .chunk = { .world = world, .context = context, .dt = (float)dt },
        .query = query,
        .run = run,
        .row_terms = query->row_terms,
        .terms = query->terms,
        .term_count = query->term_count,
    };
}

/* These two go around a run, on the owning thread. A query does not hear its own writes. */
static inline void ecs_walk_begin(const ecs_query *query)
{
    if (query->changes)
        query->changes->hears = 0;
}

static inline void ecs_walk_end(const ecs_query *query)
{
    if (query->changes) {
        ecs_watcher_clear(query->changes);
        query->changes->hears = ECS_WRITE;
    }
}

/* The candidates are numbered from 0 up to this, so that ranges can be shared out. */
uint32_t ecs_walk_extent(const ecs_store *store, const ecs_query *query);
void ecs_walk_range(ecs_walk *walk, uint32_t begin, uint32_t end);

/* Only those whose pair has this target. */
void ecs_walk_sources(ecs_walk *walk, uint32_t target);

#endif
