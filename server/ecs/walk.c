#include "server/ecs/walk.h"

#include "server/ecs/catalog.h"
#include "server/ecs/relation.h"

enum { CACHE_LINE = 64, SHORT_PREFETCH = 2 * CACHE_LINE, LONG_PREFETCH = 10 * CACHE_LINE };

static const ecs_term *lowest_term(const ecs_query *query, uint32_t bits)
{
    return &query->terms[__builtin_ctz(bits)];
}

/* Marks come after the call, so that a reader within it cannot take them before the writes. */
static inline void deliver(ecs_walk *walk)
{
    walk->chunk.entities = walk->table->entities + walk->row;
    walk->run(&walk->chunk);
    for (; walk->written; walk->written &= walk->written - 1)
        ecs_mark_many(walk->chunk.world, lowest_term(walk->query, walk->written)->component,
                      walk->chunk.entities, walk->chunk.count);
    walk->chunk.count = 0;
}

static void finish(ecs_walk *walk)
{
    if (walk->chunk.count)
        deliver(walk);
}

static bool passes(const ecs_walk *walk, uint32_t index)
{
    for (uint32_t bits = walk->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(walk->query, bits);
        bool has = term->component ? index_map_get(&term->component->set_rows, index)
                                   : ecs_link_first(term->relation, ECS_SOURCE, index);
        if (term->asks & (has ? ECS_EXCLUDES : ECS_REQUIRES))
            return false;
    }
    return true;
}

/* Whether the entity's sparse values lie right after those of the chunk, or it lacks the same. */
static bool adjoins(const ecs_walk *walk, uint32_t index)
{
    uint32_t first = ecs_index(walk->table->entities[walk->row]);
    for (uint32_t bits = walk->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(walk->query, bits);
        if (!(term->asks & ECS_READS))
            continue;
        uint32_t start = index_map_get(&term->component->set_rows, first);
        if (index_map_get(&term->component->set_rows, index) !=
            (start ? start + walk->chunk.count : 0))
            return false;
    }
    return true;
}

/* Adds a row of a matching table to the chunk, or starts the next chunk with it. */
static inline void offer_row(ecs_walk *walk, const ecs_table *table, uint32_t row, uint32_t index)
{
    if (!passes(walk, index))
        return;
    uint32_t count = walk->chunk.count;
    if (count && (table != walk->table || row != walk->row + count || count == TW_MAX_CHUNK ||
                  !adjoins(walk, index)))
        deliver(walk);
    if (!walk->chunk.count++) {
        walk->table = table;
        walk->table_id = table->id;
        walk->row = row;
    }
}

static inline void offer_entity(ecs_walk *walk, uint32_t index)
{
    const ecs_store *store = walk->chunk.world->store;
    const ecs_record *record = &store->records.items[index];
    const ecs_table *table = store->tables.items[record->table];
    if (table == walk->table || (table->count && ecs_query_matches(walk->query, table)))
        offer_row(walk, table, record->row, index);
}

static void sift_rows(ecs_walk *walk, const ecs_table *table, uint32_t begin, uint32_t end)
{
    for (uint32_t row = begin; row < end; row++)
        offer_row(walk, table, row, ecs_index(table->entities[row]));
    finish(walk);
}

static inline void walk_rows(ecs_walk *walk, const ecs_table *table, uint32_t begin, uint32_t end)
{
    if (walk->row_terms) {
        sift_rows(walk, table, begin, end);
        return;
    }
    walk->table = table;
    walk->table_id = table->id;
    for (uint32_t row = begin; row < end; row += TW_MAX_CHUNK) {
        walk->row = row;
        walk->chunk.count = end - row < TW_MAX_CHUNK ? end - row : TW_MAX_CHUNK;
        deliver(walk);
    }
}

/* `bytes` is a constant, so that no loop is left to be mispredicted. */
ECS_INLINE void prefetch(const char *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch(start + at);
}

/* The processor fetches ahead by itself within an array, but cannot know where the next begins.
 * Unless this is inlined, GCC finds that it has no effect and drops the call. */
ECS_INLINE void prefetch_values(const ecs_query *query, const ecs_table *table)
{
    for (uint32_t bits = query->column_terms; bits; bits &= bits - 1) {
        const ecs_component *component = lowest_term(query, bits)->component;
        const char *values = ecs_values_in(component, table->id);
        size_t bytes = values ? (size_t)table->count * component->size : 0;
        if (bytes >= LONG_PREFETCH / 2)
            prefetch(values, LONG_PREFETCH);
        else if (bytes)
            prefetch(values, SHORT_PREFETCH);
    }
}

static void walk_cached_tables(ecs_walk *walk, uint32_t begin, uint32_t end)
{
    const ecs_query *query = walk->query;
    ecs_table *const *tables = query->tables.items;
    uint32_t count = query->tables.count;
    for (uint32_t i = 0, passed = 0; i < count && passed < end; i++) {
        const ecs_table *table = tables[i];
        uint32_t first = begin > passed ? begin - passed : 0;
        uint32_t last = end - passed < table->count ? end - passed : table->count;
        passed += table->count;
        if (first >= last)
            continue;
        if (i + 2 < count) {
            __builtin_prefetch(tables[i + 2]);
            prefetch_values(query, tables[i + 1]);
        }
        walk_rows(walk, table, first, last);
    }
}

/* Only systems are shared out, and theirs are cached, so this is always the whole range. */
static void walk_all_tables(ecs_walk *walk)
{
    const ecs_store *store = walk->chunk.world->store;
    for (uint32_t id = ECS_BARE; id < store->tables.count; id++) {
        const ecs_table *table = store->tables.items[id];
        if (table && ecs_query_matches(walk->query, table))
            walk_rows(walk, table, 0, table->count);
    }
}

static const ecs_table *smallest_required_set(const ecs_query *query)
{
    const ecs_table *smallest = NULL;
    for (uint32_t bits = query->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(query, bits);
        if (term->component && term->asks & ECS_REQUIRES &&
            (!smallest || term->component->set->count < smallest->count))
            smallest = term->component->set;
    }
    return smallest;
}

uint32_t ecs_walk_extent(const ecs_store *store, const ecs_query *query)
{
    if (query->changes)
        return store->records.count;
    const ecs_table *set = smallest_required_set(query);
    if (set)
        return set->count;
    uint32_t rows = 0;
    for (uint32_t i = 0; i < query->tables.count; i++)
        rows += query->tables.items[i]->count;
    return rows;
}

void ecs_walk_range(ecs_walk *walk, uint32_t begin, uint32_t end)
{
    const ecs_query *query = walk->query;
    const ecs_table *set = smallest_required_set(query);
    if (!query->matches_entities) {
        walk->run(&walk->chunk);
    } else if (query->changes) {
        for (uint32_t index = ecs_watcher_next(query->changes, begin); index < end;
             index = ecs_watcher_next(query->changes, index + 1))
            offer_entity(walk, index);
    } else if (set) {
        for (uint32_t row = begin; row < end && row < set->count; row++)
            offer_entity(walk, ecs_index(set->entities[row]));
    } else if (query->cached) {
        walk_cached_tables(walk, begin, end);
    } else {
        walk_all_tables(walk);
    }
    finish(walk);
}

void ecs_walk_sources(ecs_walk *walk, uint32_t target)
{
    const ecs_store *store = walk->chunk.world->store;
    const ecs_query *query = walk->query;
    const ecs_relation *relation = query->pair->relation;
    walk->row_terms &= ~(1U << (query->pair - query->terms));
    if (!relation->fragmenting) {
        for (uint32_t link = ecs_link_first(relation, ECS_TARGET, target); link;
             link = ecs_link_next(relation, ECS_TARGET, link))
            offer_entity(walk, ecs_link_end(relation, ECS_SOURCE, link));
        finish(walk);
        return;
    }
    for (uint32_t id = index_map_get(&relation->first_table, target); id;) {
        const ecs_table *table = store->tables.items[id];
        if (ecs_query_matches(query, table))
            walk_rows(walk, table, 0, table->count);
        id = ecs_catalog_neighbours(table, ecs_pair_key(relation->number, target))->next;
    }
}

static inline void *values_of(const ecs_walk *walk, const ecs_component *component)
{
    uint32_t table = walk->table_id;
    if (ECS_LIKELY(ecs_values_in(component, table)))
        return ecs_value_in(component, table, walk->row);
    return component->set
               ? ecs_value(walk->chunk.world->store, ecs_index(walk->chunk.entities[0]), component)
               : NULL;
}

static __attribute__((cold, noinline)) void *refuse(tw_chunk *chunk, const tw_component *component,
                                                    const char *action, const char *term)
{
    if (ecs_check_component(chunk->world, action, component))
        ecs_raise(chunk->world, "cannot %s %s: the query has no %s term for it", action,
                  component->name, term);
    return NULL;
}

const void *tw_chunk_read(tw_chunk *chunk, const tw_component *component)
{
    const ecs_walk *walk = (const ecs_walk *)chunk;
    const ecs_term *terms = walk->terms;
    for (uint32_t i = 0; i < walk->term_count; i++)
        if (terms[i].subject == component && terms[i].asks & ECS_READS)
            return values_of(walk, terms[i].component);
    return refuse(chunk, component, "read", "TW_READ");
}

void *tw_chunk_write(tw_chunk *chunk, const tw_component *component)
{
    ecs_walk *walk = (ecs_walk *)chunk;
    const ecs_term *terms = walk->terms;
    for (uint32_t i = 0; i < walk->term_count; i++) {
        if (terms[i].subject == component && terms[i].asks & ECS_WRITES) {
            void *values = values_of(walk, terms[i].component);
            if (values && terms[i].component->watchers.count)
                walk->written |= 1U << i;
            return values;
        }
    }
    return refuse(chunk, component, "write", "TW_WRITE");
}
