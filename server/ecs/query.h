/* A compiled list of terms, and the cache of tables that match it. */
#ifndef SERVER_ECS_QUERY_H
#define SERVER_ECS_QUERY_H

#include "server/ecs/world.h"

/* The flags of a term, which follow from its kind. */
enum {
    ECS_REQUIRES = 1,
    ECS_EXCLUDES = 2,
    ECS_READS = 4, /* through its chunks */
    ECS_WRITES = 8,
    ECS_LOOKS_UP = 16
};

typedef struct ecs_term {
    const void *subject;
    ecs_component *component; /* either this */
    ecs_relation *relation;   /* or this */
    uint32_t kind;
    uint32_t flags;
} ecs_term;

struct ecs_query {
    ecs_term *terms;
    uint32_t term_count;
    uint32_t row_terms;     /* a bit for each term that must be tested row by row */
    uint32_t column_terms;  /* a bit for each that reads a table's column */
    uint32_t changed_terms; /* a bit for each TW_CHANGED */
    const ecs_term *pair;   /* the first TW_PAIR */
    bool matches_entities;  /* false with no terms but TW_LOOKUP */
    bool cached;            /* if so, the storage owns it and updates `tables` */
    ARRAY(ecs_table *) tables;
    ecs_dirty_set *changes;
    void (*run)(tw_chunk *chunk); /* tw_each tracks changes separately for each function */
    uint32_t run_key;             /* names that function in a checkpoint */
    ecs_query *next_in_bucket;
};

/* Code is loaded at whole pages, so a function's offset in its page is the same in each process. */
enum { ECS_RUN_KEYS = 4096 };

/* Finds or caches the query of a tw_each, which need not have run in this process. NULL, and an
 * error, on failure. */
ecs_query *ecs_query_expect(tw_world *world, const tw_term *terms, uint32_t run_key);

/* Fills a query that is not cached. `buffer` holds its terms. */
bool ecs_query_compile(tw_world *world, const tw_term *terms, ecs_query *query,
                       ecs_term buffer[TW_MAX_TERMS]);

/* A cached copy of a compiled query, or NULL and an error. */
ecs_query *ecs_query_cache(tw_world *world, const ecs_query *compiled);

bool ecs_query_matches(const ecs_query *query, const ecs_table *table);

/* The combined flags of the query's terms on this component. */
uint32_t ecs_query_flags(const ecs_query *query, const ecs_component *component);

/* Whether the job's system may read this component of any entity. If not, raises an error. */
bool ecs_check_lookup(tw_world *world, const ecs_component *component);

bool ecs_queries_add_table(ecs_storage *storage, ecs_table *table);
void ecs_queries_drop_idle_tables(ecs_storage *storage);
bool ecs_queries_gather_again(ecs_storage *storage);
void ecs_queries_free(ecs_storage *storage);

#endif
