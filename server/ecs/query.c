#include "server/ecs/query.h"

#include "server/ecs/component_registry.h"
#include "server/ecs/dirty_set.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"

static bool compile_term(tw_world *world, const tw_term *given, ecs_term *term)
{
    static const uint8_t flags[] = {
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
    if (given->kind >= COUNT_OF(flags))
        return ecs_fail(world, "a term is of an unknown kind");
    *term =
        (ecs_term){ given->subject, .kind = (uint32_t)given->kind, .flags = flags[given->kind] };
    if (term->kind == TW_TERM_PAIR || term->kind == TW_TERM_NO_PAIR)
        term->relation = ecs_check_relation(world, "query", given->subject);
    else
        term->component = ecs_check_component(world, "query", given->subject);
    return term->relation || term->component;
}

bool ecs_query_compile(tw_world *world, const tw_term *terms, ecs_query *query,
                       ecs_term buffer[TW_MAX_TERMS])
{
    *query = (ecs_query){ .terms = buffer };
    for (uint32_t i = 0; terms && terms[i].kind; i++, query->term_count++) {
        if (i == TW_MAX_TERMS)
            return ecs_fail(world, "a query has at most %d terms", TW_MAX_TERMS);
        const ecs_term *term = &buffer[i];
        if (!compile_term(world, &terms[i], &buffer[i]))
            return false;
        if (term->kind == TW_TERM_LOOKUP)
            continue;
        query->matches_entities = true;
        if (!term->component || term->component->set)
            query->row_terms |= 1U << i;
        else if (term->flags & ECS_READS)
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
        if (term->flags & (ecs_values_in(term->component, table->id) ? ECS_EXCLUDES : ECS_REQUIRES))
            return false;
    }
    return true;
}

uint32_t ecs_query_flags(const ecs_query *query, const ecs_component *component)
{
    uint32_t flags = 0;
    for (uint32_t i = 0; i < query->term_count; i++)
        if (query->terms[i].component == component)
            flags |= query->terms[i].flags;
    return flags;
}

static bool wants(const ecs_query *query, const ecs_table *table)
{
    return query->matches_entities && ecs_query_matches(query, table);
}

static bool gather_tables(const ecs_storage *storage, ecs_query *query)
{
    for (uint32_t i = 0; i < storage->tables_by_age.count; i++) {
        ecs_table *table = storage->tables_by_age.items[i];
        if (wants(query, table) && !array_push(&query->tables, table))
            return false;
    }
    return true;
}

static bool track_changes(ecs_storage *storage, ecs_query *query)
{
    query->changes = ecs_dirty_create(storage, ECS_WRITE);
    for (uint32_t i = 0; query->changes && i < query->term_count; i++)
        if (query->changed_terms >> i & 1 &&
            !ecs_dirty_subscribe(storage, query->changes, query->terms[i].component))
            return false;
    return query->changes != NULL;
}

ecs_query *ecs_query_cache(tw_world *world, const ecs_query *compiled)
{
    ecs_storage *storage = world->storage;
    size_t terms_size = compiled->term_count * sizeof(ecs_term);
    ecs_query *query = malloc(sizeof *query + terms_size);
    if (query) {
        *query = *compiled;
        query->terms = memcpy(query + 1, compiled->terms, terms_size);
        query->pair = compiled->pair ? query->terms + (compiled->pair - compiled->terms) : NULL;
        query->cached = true;
        if (gather_tables(storage, query) &&
            (!query->changed_terms || track_changes(storage, query)) &&
            array_push(&storage->queries, query))
            return query;
        array_free(&query->tables);
    }
    free(query);
    ecs_raise(world, "out of memory");
    return NULL;
}

bool ecs_queries_add_table(ecs_storage *storage, ecs_table *table)
{
    ecs_query **queries = storage->queries.items;
    for (uint32_t i = 0; i < storage->queries.count; i++)
        if (wants(queries[i], table) &&
            !array_reserve(&queries[i]->tables, queries[i]->tables.count + 1))
            return false;
    for (uint32_t i = 0; i < storage->queries.count; i++)
        if (wants(queries[i], table))
            queries[i]->tables.items[queries[i]->tables.count++] = table;
    return true;
}

void ecs_queries_drop_idle_tables(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->queries.count; i++) {
        ecs_query *query = storage->queries.items[i];
        uint32_t kept = 0;
        for (uint32_t k = 0; k < query->tables.count; k++)
            if (!query->tables.items[k]->idle)
                query->tables.items[kept++] = query->tables.items[k];
        query->tables.count = kept;
    }
}

bool ecs_queries_gather_again(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->queries.count; i++) {
        storage->queries.items[i]->tables.count = 0;
        if (!gather_tables(storage, storage->queries.items[i]))
            return false;
    }
    return true;
}

void ecs_queries_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->queries.count; i++) {
        array_free(&storage->queries.items[i]->tables);
        free(storage->queries.items[i]);
    }
    array_free(&storage->queries);
}

bool ecs_check_lookup(tw_world *world, const ecs_component *component)
{
    uint32_t flags = ecs_query_flags(world->job->system->query, component);
    const char *system = world->job->system->name;
    const char *name = component->description->name;
    if (flags & ECS_WRITES)
        return ecs_fail(world, "parallel system %s writes %s, so it cannot look it up", system,
                        name);
    return flags & (ECS_READS | ECS_LOOKS_UP) ||
           ecs_fail(world, "parallel system %s needs TW_LOOKUP(%s) to read it", system, name);
}
