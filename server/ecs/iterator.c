#include "server/ecs/iterator.h"

#include "server/ecs/relation.h"
#include "server/ecs/table_index.h"

enum { CACHE_LINE = 64, SHORT_PREFETCH = 2 * CACHE_LINE, LONG_PREFETCH = 10 * CACHE_LINE };

static const ecs_term *lowest_term(const ecs_query *query, uint32_t bits)
{
    return &query->terms[__builtin_ctz(bits)];
}

/* Writes are marked after the call. Otherwise a reader inside the call could clear the marks before
 * the values are written. */
ECS_INLINE void run_chunk(ecs_iterator *iter)
{
    iter->chunk.entities = iter->table->entities + iter->row;
    iter->run(&iter->chunk);
    for (; iter->written; iter->written &= iter->written - 1)
        ecs_mark_many(iter->chunk.world, lowest_term(iter->query, iter->written)->component,
                      iter->chunk.entities, iter->chunk.count);
    iter->chunk.count = 0;
}

static void flush_chunk(ecs_iterator *iter)
{
    if (iter->chunk.count)
        run_chunk(iter);
}

static bool passes(const ecs_iterator *iter, uint32_t index)
{
    for (uint32_t bits = iter->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(iter->query, bits);
        bool has = term->component ? index_map_get(&term->component->set_rows, index)
                                   : ecs_link_first(term->relation, ECS_SOURCE, index);
        if (term->flags & (has ? ECS_EXCLUDES : ECS_REQUIRES))
            return false;
    }
    return true;
}

/* Whether each sparse value of the entity directly follows the chunk's, or both lack it. */
static bool is_contiguous(const ecs_iterator *iter, uint32_t index)
{
    uint32_t first = ecs_index(iter->table->entities[iter->row]);
    for (uint32_t bits = iter->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(iter->query, bits);
        if (!(term->flags & ECS_READS))
            continue;
        uint32_t start = index_map_get(&term->component->set_rows, first);
        if (index_map_get(&term->component->set_rows, index) !=
            (start ? start + iter->chunk.count : 0))
            return false;
    }
    return true;
}

/* Adds a row of a matching table to the chunk, or starts the next chunk with it. */
static inline void visit_row(ecs_iterator *iter, const ecs_table *table, uint32_t row,
                             uint32_t index)
{
    if (!passes(iter, index))
        return;
    uint32_t count = iter->chunk.count;
    if (count && (table != iter->table || row != iter->row + count || count == TW_MAX_CHUNK ||
                  !is_contiguous(iter, index)))
        run_chunk(iter);
    if (!iter->chunk.count++) {
        iter->table = table;
        iter->table_id = table->id;
        iter->row = row;
    }
}

static inline void visit_entity(ecs_iterator *iter, uint32_t index)
{
    const ecs_storage *storage = iter->chunk.world->storage;
    const ecs_record *record = &storage->records.items[index];
    const ecs_table *table = storage->tables.items[record->table];
    if (table == iter->table || (table->count && ecs_query_matches(iter->query, table)))
        visit_row(iter, table, record->row, index);
}

static void filter_rows(ecs_iterator *iter, const ecs_table *table, uint32_t begin, uint32_t end)
{
    for (uint32_t row = begin; row < end; row++)
        visit_row(iter, table, row, ecs_index(table->entities[row]));
    flush_chunk(iter);
}

static inline void iterate_rows(ecs_iterator *iter, const ecs_table *table, uint32_t begin,
                                uint32_t end)
{
    if (iter->row_terms) {
        filter_rows(iter, table, begin, end);
        return;
    }
    iter->table = table;
    iter->table_id = table->id;
    for (uint32_t row = begin; row < end; row += TW_MAX_CHUNK) {
        iter->row = row;
        iter->chunk.count = end - row < TW_MAX_CHUNK ? end - row : TW_MAX_CHUNK;
        run_chunk(iter);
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

static void iterate_cached_tables(ecs_iterator *iter, uint32_t begin, uint32_t end)
{
    const ecs_query *query = iter->query;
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
        iterate_rows(iter, table, first, last);
    }
}

/* Only systems are split into ranges, and their queries are cached, so this needs no range. */
static void iterate_all_tables(ecs_iterator *iter)
{
    const ecs_storage *storage = iter->chunk.world->storage;
    for (uint32_t i = 0; i < storage->tables_by_age.count; i++) {
        const ecs_table *table = storage->tables_by_age.items[i];
        if (ecs_query_matches(iter->query, table))
            iterate_rows(iter, table, 0, table->count);
    }
}

static const ecs_table *smallest_required_set(const ecs_query *query)
{
    const ecs_table *smallest = NULL;
    for (uint32_t bits = query->row_terms; bits; bits &= bits - 1) {
        const ecs_term *term = lowest_term(query, bits);
        if (term->component && term->flags & ECS_REQUIRES &&
            (!smallest || term->component->set->count < smallest->count))
            smallest = term->component->set;
    }
    return smallest;
}

uint32_t ecs_iterator_candidates(const ecs_storage *storage, const ecs_query *query)
{
    if (query->changes)
        return storage->records.count;
    const ecs_table *set = smallest_required_set(query);
    if (set)
        return set->count;
    uint32_t rows = 0;
    for (uint32_t i = 0; i < query->tables.count; i++)
        rows += query->tables.items[i]->count;
    return rows;
}

void ecs_iterate_range(ecs_iterator *iter, uint32_t begin, uint32_t end)
{
    const ecs_query *query = iter->query;
    const ecs_table *set = smallest_required_set(query);
    if (!query->matches_entities) {
        iter->run(&iter->chunk);
    } else if (query->changes) {
        for (uint32_t index = ecs_dirty_next(query->changes, begin); index < end;
             index = ecs_dirty_next(query->changes, index + 1))
            visit_entity(iter, index);
    } else if (set) {
        for (uint32_t row = begin; row < end && row < set->count; row++)
            visit_entity(iter, ecs_index(set->entities[row]));
    } else if (query->cached) {
        iterate_cached_tables(iter, begin, end);
    } else {
        iterate_all_tables(iter);
    }
    flush_chunk(iter);
}

void ecs_iterate_sources(ecs_iterator *iter, uint32_t target)
{
    const ecs_storage *storage = iter->chunk.world->storage;
    const ecs_query *query = iter->query;
    const ecs_relation *relation = query->pair->relation;
    iter->row_terms &= ~(1U << (query->pair - query->terms));
    if (!relation->fragmenting) {
        for (uint32_t link = ecs_link_first(relation, ECS_TARGET, target); link;
             link = ecs_link_next(relation, ECS_TARGET, link))
            visit_entity(iter, ecs_link_end(relation, ECS_SOURCE, link));
        flush_chunk(iter);
        return;
    }
    for (uint32_t id = index_map_get(&relation->first_table, target); id;) {
        const ecs_table *table = storage->tables.items[id];
        if (ecs_query_matches(query, table))
            iterate_rows(iter, table, 0, table->count);
        id = ecs_tables_pair_node(table, ecs_pair_key(relation->number, target))->next;
    }
}

static inline void *values_of(const ecs_iterator *iter, const ecs_component *component)
{
    uint32_t table = iter->table_id;
    if (ECS_LIKELY(ecs_values_in(component, table)))
        return ecs_value_in(component, table, iter->row);
    return component->set ? ecs_value(iter->chunk.world->storage,
                                      ecs_index(iter->chunk.entities[0]), component)
                          : NULL;
}

static __attribute__((cold, noinline)) void *
fail_access(tw_chunk *chunk, const tw_component *component, const char *action, const char *term)
{
    if (ecs_check_component(chunk->world, action, component))
        ecs_raise(chunk->world, "cannot %s %s: the query has no %s term for it", action,
                  component->name, term);
    return NULL;
}

const void *tw_chunk_read(tw_chunk *chunk, const tw_component *component)
{
    const ecs_iterator *iter = (const ecs_iterator *)chunk;
    const ecs_term *terms = iter->terms;
    for (uint32_t i = 0; i < iter->term_count; i++)
        if (terms[i].subject == component && terms[i].flags & ECS_READS)
            return values_of(iter, terms[i].component);
    return fail_access(chunk, component, "read", "TW_READ");
}

void *tw_chunk_write(tw_chunk *chunk, const tw_component *component)
{
    ecs_iterator *iter = (ecs_iterator *)chunk;
    const ecs_term *terms = iter->terms;
    for (uint32_t i = 0; i < iter->term_count; i++) {
        if (terms[i].subject == component && terms[i].flags & ECS_WRITES) {
            void *values = values_of(iter, terms[i].component);
            if (values && terms[i].component->dirty_sets.count)
                iter->written |= 1U << i;
            return values;
        }
    }
    return fail_access(chunk, component, "write", "TW_WRITE");
}
