#include "server/ecs/query.h"

#include "protocol/schema/description.h"
#include "server/ecs/commands.h"
#include "server/ecs/lane.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"
#include "server/ecs/walk.h"
#include "server/ecs/watcher.h"

enum {
    BUCKETS = 64,
    MAX_CACHED = 4096 /* past it, a query tests every table on each run */
};

static bool compile_term(tw_world *world, const tw_term *given, ecs_term *term)
{
    static const uint8_t asks[] = {
        [TW_TERM_READ] = ECS_REQUIRES | ECS_READS,
        [TW_TERM_WRITE] = ECS_REQUIRES | ECS_READS | ECS_WRITES,
        [TW_TERM_MAY_READ] = ECS_READS,
        [TW_TERM_MAY_WRITE] = ECS_READS | ECS_WRITES,
        [TW_TERM_HAS] = ECS_REQUIRES,
        [TW_TERM_WITHOUT] = ECS_EXCLUDES,
        [TW_TERM_CHANGED] = ECS_REQUIRES | ECS_READS,
        [TW_TERM_LOOKUP] = ECS_LOOKS_UP,
        [TW_TERM_PAIR] = ECS_REQUIRES,
        [TW_TERM_NO_PAIR] = ECS_EXCLUDES,
    };
    if (given->kind >= COUNT_OF(asks))
        return ecs_fail(world, "a term is of an unknown kind");
    *term = (ecs_term){ given->subject, .kind = (uint32_t)given->kind, .asks = asks[given->kind] };
    if (term->kind == TW_TERM_PAIR || term->kind == TW_TERM_NO_PAIR)
        term->relation = ecs_check_relation(world, "query", given->subject);
    else
        term->component = ecs_check_component(world, "query", given->subject);
    return term->relation || term->component;
}

bool ecs_query_compile(tw_world *world, const tw_term *terms, ecs_query *query,
                       ecs_term storage[TW_MAX_TERMS])
{
    *query = (ecs_query){ .terms = storage };
    for (uint32_t i = 0; terms && terms[i].kind; i++, query->term_count++) {
        if (i == TW_MAX_TERMS)
            return ecs_fail(world, "a query has at most %d terms", TW_MAX_TERMS);
        const ecs_term *term = &storage[i];
        if (!compile_term(world, &terms[i], &storage[i]))
            return false;
        if (term->kind == TW_TERM_LOOKUP)
            continue;
        query->matches_entities = true;
        if (!term->component || term->component->set)
            query->row_terms |= 1U << i;
        else if (term->asks & ECS_READS)
            query->column_terms |= 1U << i;
        if (term->kind == TW_TERM_CHANGED)
            query->changed_terms |= 1U << i;
        if (term->kind == TW_TERM_PAIR && !query->pair)
            query->pair = term;
    }
    return true;
}

bool ecs_query_matches(const ecs_query *query, const ecs_table *table)
{
    for (const ecs_term *term = query->terms; term < query->terms + query->term_count; term++) {
        if (!term->component || term->component->set)
            continue;
        if (term->asks & (ecs_values_in(term->component, table->id) ? ECS_EXCLUDES : ECS_REQUIRES))
            return false;
    }
    return true;
}

uint32_t ecs_query_asks(const ecs_query *query, const ecs_component *component)
{
    uint32_t asks = 0;
    for (uint32_t i = 0; i < query->term_count; i++)
        if (query->terms[i].component == component)
            asks |= query->terms[i].asks;
    return asks;
}

static bool gather_tables(const ecs_store *store, ecs_query *query)
{
    for (uint32_t id = ECS_BARE; id < store->tables.count; id++) {
        ecs_table *table = store->tables.items[id];
        if (table && ecs_query_matches(query, table) && !array_push(&query->tables, table))
            return false;
    }
    return true;
}

static bool watch_changes(ecs_store *store, ecs_query *query)
{
    query->changes = ecs_watcher_create(store, ECS_WRITE);
    for (uint32_t i = 0; query->changes && i < query->term_count; i++)
        if (query->changed_terms >> i & 1 &&
            !ecs_watcher_subscribe(store, query->changes, query->terms[i].component))
            return false;
    return query->changes != NULL;
}

static void destroy(ecs_query *query)
{
    if (query)
        array_free(&query->tables);
    free(query);
}

ecs_query *ecs_query_cache(tw_world *world, const ecs_query *compiled)
{
    ecs_store *store = world->store;
    size_t terms_size = compiled->term_count * sizeof(ecs_term);
    ecs_query *query = malloc(sizeof *query + terms_size);
    if (query) {
        *query = *compiled;
        query->terms = memcpy(query + 1, compiled->terms, terms_size);
        query->pair = compiled->pair ? query->terms + (compiled->pair - compiled->terms) : NULL;
        query->cached = true;
        if (!query->matches_entities || gather_tables(store, query))
            if ((!query->changed_terms || watch_changes(store, query)) &&
                array_push(&store->queries, query))
                return query;
    }
    destroy(query);
    ecs_raise(world, "out of memory");
    return NULL;
}

static bool wants(const ecs_query *query, const ecs_table *table)
{
    return query->matches_entities && ecs_query_matches(query, table);
}

bool ecs_queries_add_table(ecs_store *store, ecs_table *table)
{
    ecs_query **queries = store->queries.items;
    for (uint32_t i = 0; i < store->queries.count; i++)
        if (wants(queries[i], table) &&
            !array_reserve(&queries[i]->tables, queries[i]->tables.count + 1))
            return false;
    for (uint32_t i = 0; i < store->queries.count; i++)
        if (wants(queries[i], table))
            queries[i]->tables.items[queries[i]->tables.count++] = table;
    return true;
}

void ecs_queries_drop_idle_tables(ecs_store *store)
{
    for (uint32_t i = 0; i < store->queries.count; i++) {
        ecs_query *query = store->queries.items[i];
        uint32_t kept = 0;
        for (uint32_t k = 0; k < query->tables.count; k++)
            if (!query->tables.items[k]->idle)
                query->tables.items[kept++] = query->tables.items[k];
        query->tables.count = kept;
    }
}

void ecs_queries_free(ecs_store *store)
{
    for (uint32_t i = 0; i < store->queries.count; i++)
        destroy(store->queries.items[i]);
    array_free(&store->queries);
    free(store->query_buckets);
}

bool ecs_check_lookup(tw_world *world, const ecs_component *component)
{
    uint32_t asks = ecs_query_asks(world->lane->system->query, component);
    const char *system = world->lane->system->name;
    const char *name = component->description->name;
    if (asks & ECS_WRITES)
        return ecs_fail(world, "parallel system %s writes %s, so it cannot look it up", system,
                        name);
    return asks & (ECS_READS | ECS_LOOKS_UP) ||
           ecs_fail(world, "parallel system %s needs TW_LOOKUP(%s) to read it", system, name);
}

static bool check_in_lane(tw_world *world, const ecs_query *query)
{
    for (const ecs_term *term = query->terms; term < query->terms + query->term_count; term++) {
        if (term->asks & ECS_WRITES || term->kind == TW_TERM_CHANGED)
            return ecs_fail(world, "a query within parallel system %s can only read %s",
                            world->lane->system->name, term->component->description->name);
        if (term->asks & ECS_READS && !ecs_check_lookup(world, term->component))
            return false;
    }
    return true;
}

static uint32_t bucket_for(const tw_term *terms)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < TW_MAX_TERMS && terms[i].kind; i++)
        hash = (hash + (uintptr_t)terms[i].subject + terms[i].kind) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(hash >> 40) % BUCKETS;
}

static bool is_cache_of(const ecs_query *query, const tw_query *given)
{
    for (uint32_t i = 0; i < query->term_count; i++)
        if (given->terms[i].kind != query->terms[i].kind ||
            given->terms[i].subject != query->terms[i].subject)
            return false;
    return !given->terms[query->term_count].kind && (!query->changes || query->run == given->run);
}

static ecs_query *find_cached(const ecs_store *store, const tw_query *given)
{
    ecs_query *query = store->query_buckets ? store->query_buckets[bucket_for(given->terms)] : NULL;
    while (query && !is_cache_of(query, given))
        query = query->next_in_bucket;
    return query;
}

static ecs_query *add_cached(tw_world *world, const ecs_query *compiled, const tw_query *given)
{
    ecs_store *store = world->store;
    if (!store->query_buckets)
        store->query_buckets = calloc(BUCKETS, sizeof *store->query_buckets);
    if (!store->query_buckets) {
        ecs_raise(world, "out of memory");
        return NULL;
    }
    ecs_query *query = ecs_query_cache(world, compiled);
    if (query) {
        ecs_query **bucket = &store->query_buckets[bucket_for(given->terms)];
        query->run = given->run;
        query->next_in_bucket = *bucket;
        *bucket = query;
    }
    return query;
}

static bool run(tw_world *world, const ecs_query *query, const tw_query *given)
{
    if (world->lane && !check_in_lane(world, query))
        return false;
    if (given->target && (!query->pair || query->changes))
        return ecs_fail(world, "a query with a target needs a TW_PAIR term and no TW_CHANGED");
    if (given->target && !ecs_check_entity(world, "query", "by target", given->target))
        return false;

    ecs_walk walk = ecs_walk_of(world, query, given->run, given->context, world->store->dt);
    ecs_enter(world);
    ecs_walk_begin(query);
    if (given->target)
        ecs_walk_sources(&walk, ecs_index(given->target));
    else
        ecs_walk_range(&walk, 0, ECS_WALK_ALL);
    ecs_walk_end(query);
    ecs_leave(world);
    return true;
}

/* A lane cannot add to the cache, which other lanes are reading. */
static bool run_first_time(tw_world *world, const tw_query *given)
{
    ecs_term storage[TW_MAX_TERMS];
    ecs_query compiled;
    if (!ecs_query_compile(world, given->terms, &compiled, storage))
        return false;
    if (!compiled.matches_entities)
        return ecs_fail(world, "a query needs a term to match");
    bool full = world->store->queries.count >= MAX_CACHED;
    if (full && compiled.changed_terms)
        return ecs_fail(world, "cannot follow changes: the world has %d queries", MAX_CACHED);
    const ecs_query *query = world->lane || full ? &compiled : add_cached(world, &compiled, given);
    return query && run(world, query, given);
}

bool tw_query_run_sized(tw_world *world, const tw_query *query, size_t query_size)
{
    tw_query upgraded;
    if (query_size != sizeof upgraded) {
        if (!description_upgrade(&upgraded, sizeof upgraded, query, query_size))
            return ecs_fail(world, "a query " DESCRIPTION_IS_TOO_NEW);
        query = &upgraded;
    }
    if (!query->terms || !query->run)
        return ecs_fail(world, "a query needs .terms and .run");
    const ecs_query *cached = find_cached(world->store, query);
    return cached ? run(world, cached, query) : run_first_time(world, query);
}
