/* Iterates over the entities that match a query and passes them on in chunks, between
 * ecs_defer_begin and ecs_defer_end. It starts from the candidates that are likely to be fewest:
 * the changed entities, the smallest sparse set, or the matching tables. */
#ifndef SERVER_ECS_ITERATOR_H
#define SERVER_ECS_ITERATOR_H

#include "server/ecs/dirty_set.h"
#include "server/ecs/query.h"

#define ECS_ALL_ROWS UINT32_MAX

typedef struct ecs_iterator {
    tw_chunk chunk; /* first, so that a chunk can be cast to its iterator */
    const ecs_query *query;
    void (*run)(tw_chunk *chunk);
    const ecs_table *table; /* where the chunk lies */
    uint32_t row;
    uint32_t row_terms; /* those of the query that are left to test */
    uint32_t written;   /* a bit for each term that the chunk was written through */

    /* Copied from the query and the table, which saves each chunk some dependent loads. */
    const ecs_term *terms;
    uint32_t term_count;
    uint32_t table_id;
} ecs_iterator;

static inline ecs_iterator ecs_iterator_of(tw_world *world, const ecs_query *query,
                                           void (*run)(tw_chunk *chunk), void *context, double dt)
{
    return (ecs_iterator){
        .chunk = { .world = world, .context = context, .dt = (float)dt },
        .query = query,
        .run = run,
        .row_terms = query->row_terms,
        .terms = query->terms,
        .term_count = query->term_count,
    };
}

/* Call these two around a run, on the owning thread. A query does not track its own writes. */
static inline void ecs_iterator_begin(const ecs_query *query)
{
    if (query->changes)
        query->changes->tracks = 0;
}

static inline void ecs_iterator_end(const ecs_query *query)
{
    if (query->changes) {
        ecs_dirty_clear(query->changes);
        query->changes->tracks = ECS_WRITE;
    }
}

/* The number of candidates. Parallel jobs each iterate over a range of them. */
uint32_t ecs_iterator_candidates(const ecs_storage *storage, const ecs_query *query);
void ecs_iterate_range(ecs_iterator *iter, uint32_t begin, uint32_t end);

/* Iterates over only the entities whose pair has this target. */
void ecs_iterate_sources(ecs_iterator *iter, uint32_t target);

#endif
