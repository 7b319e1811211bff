/* tw_each: finds or caches the query for a list of terms, and runs it. */
#include "protocol/schema/description.h"
#include "server/ecs/ids.h"
#include "server/ecs/iterator.h"
#include "server/ecs/sync.h"
#include "server/ecs/system.h"

enum { MAX_CACHED = 4096 }; /* past it, a query tests every table on each run */

static bool check_in_job(tw_world *world, const ecs_query *query)
{
    for (const ecs_term *term = query->terms; term < query->terms + query->term_count; term++) {
        if (term->flags & ECS_WRITES || term->kind == TW_TERM_CHANGED)
            return ecs_fail(world, "a query within parallel system %s can only read %s",
                            world->job->system->name, term->component->description->name);
        if (term->flags & ECS_READS && !ecs_check_lookup(world, term->component))
            return false;
    }
    return true;
}

/* Not a hash_map, whose longer lookup measurably slows small queries. */
static ecs_query **bucket_of(ecs_storage *storage, const tw_term *terms)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < TW_MAX_TERMS && terms[i].kind; i++)
        hash = (hash + (uintptr_t)terms[i].subject + terms[i].kind) * 0x9e3779b97f4a7c15U;
    return &storage->query_buckets[(hash >> 40) % ECS_QUERY_BUCKETS];
}

static bool has_terms(const ecs_query *query, const tw_term *terms)
{
    for (uint32_t i = 0; i < query->term_count; i++)
        if (terms[i].kind != query->terms[i].kind || terms[i].subject != query->terms[i].subject)
            return false;
    return !terms[query->term_count].kind;
}

static uint32_t run_key_of(const tw_query *given)
{
    return (uintptr_t)given->run % ECS_RUN_KEYS;
}

/* A query from a checkpoint knows its function only by the key. */
static bool is_cache_of(const ecs_query *query, const tw_query *given)
{
    return has_terms(query, given->terms) &&
           (!query->changes ||
            (query->run ? query->run == given->run : query->run_key == run_key_of(given)));
}

static ecs_query *add_to_cache(tw_world *world, const ecs_query *compiled, ecs_query **bucket)
{
    ecs_query *query = ecs_query_cache(world, compiled);
    if (query) {
        query->next_in_bucket = *bucket;
        *bucket = query;
    }
    return query;
}

ecs_query *ecs_query_expect(tw_world *world, const tw_term *terms, uint32_t run_key)
{
    ecs_query **bucket = bucket_of(world->storage, terms);
    for (ecs_query *query = *bucket; query; query = query->next_in_bucket)
        if (has_terms(query, terms) && query->run_key == run_key)
            return query;

    ecs_term buffer[TW_MAX_TERMS];
    ecs_query compiled;
    if (!ecs_query_compile(world, terms, &compiled, buffer))
        return NULL;
    compiled.run_key = run_key;
    return add_to_cache(world, &compiled, bucket);
}

static bool run(tw_world *world, const ecs_query *query, const tw_query *given)
{
    if (world->job && !check_in_job(world, query))
        return false;
    if (given->target && (!query->pair || query->changes))
        return ecs_fail(world, "a query with a target needs a TW_PAIR term and no TW_CHANGED");
    if (given->target && !ecs_check_entity(world, "query", "by target", given->target))
        return false;

    ecs_iterator iter =
        ecs_iterator_of(world, query, given->run, given->context, world->storage->dt);
    ecs_defer_begin(world);
    ecs_iterator_begin(query);
    if (given->target)
        ecs_iterate_sources(&iter, ecs_index(given->target));
    else
        ecs_iterate_range(&iter, 0, ECS_ALL_ROWS);
    ecs_iterator_end(query);
    ecs_defer_end(world);
    return true;
}

/* A parallel job cannot add to the cache, which other jobs are reading. */
static bool run_first_time(tw_world *world, const tw_query *given, ecs_query **bucket)
{
    ecs_term terms[TW_MAX_TERMS];
    ecs_query compiled;
    if (!ecs_query_compile(world, given->terms, &compiled, terms))
        return false;
    if (!compiled.matches_entities)
        return ecs_fail(world, "a query needs a term to match");
    bool full = world->storage->queries.count >= MAX_CACHED;
    if (full && compiled.changed_terms)
        return ecs_fail(world, "cannot follow changes: the world has %d queries", MAX_CACHED);
    if (world->job || full)
        return run(world, &compiled, given);

    compiled.run = given->run;
    compiled.run_key = run_key_of(given);
    const ecs_query *query = add_to_cache(world, &compiled, bucket);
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
    ecs_query **bucket = bucket_of(world->storage, query->terms);
    const ecs_query *cached = *bucket;
    while (cached && !is_cache_of(cached, query))
        cached = cached->next_in_bucket;
    return cached ? run(world, cached, query) : run_first_time(world, query, bucket);
}
