/* The set of a world's tables. Finds a table by its keys, creates it on demand, moves entities
 * between tables, and frees tables that stay empty. */
#ifndef SERVER_ECS_TABLE_INDEX_H
#define SERVER_ECS_TABLE_INDEX_H

#include "server/ecs/component_registry.h"

bool ecs_tables_init(ecs_storage *storage);
void ecs_tables_free(ecs_storage *storage);

/* The table for the parts that are not sparse. Here and below, NULL when memory runs out. */
ecs_table *ecs_tables_for_parts(ecs_storage *storage, const ecs_part *parts, uint32_t count);

/* The table that has the keys of `table`, without `removed` and with `added`. Either may be
 * ECS_NO_KEY. It has capacity for one more row. */
ecs_table *ecs_tables_variant(ecs_storage *storage, const ecs_table *table, ecs_key removed,
                              ecs_key added);

ecs_table *ecs_tables_cache_edge(ecs_storage *storage, ecs_table *table,
                                 const ecs_component *component);

/* The table that differs from `table` only in this component. It has capacity for one more row. */
static inline ecs_table *ecs_tables_follow_edge(ecs_storage *storage, ecs_table *table,
                                                const ecs_component *component)
{
    ecs_edge edge = table->edges[component->number % ECS_EDGES];
    ecs_table *other = storage->tables.items[edge.table]; /* table 0 is always full */
    if (edge.number == component->number && other->count < other->capacity)
        return other;
    return ecs_tables_cache_edge(storage, table, component);
}

/* Moves an entity to a table that has a free row, and copies the components that both have. */
static inline void ecs_tables_move(ecs_storage *storage, uint32_t index, ecs_table *to)
{
    ecs_record *records = storage->records.items;
    ecs_table *from = storage->tables.items[records[index].table];
    assert(from != to && to->count < to->capacity);
    uint32_t old_row = records[index].row;
    uint32_t last = --from->count;
    uint32_t row = to->count++;
    uint32_t id = to->id;
    from->used = true;

    tw_entity last_entity = from->entities[last];
    to->entities[row] = from->entities[old_row];
    from->entities[old_row] = last_entity;
    records[ecs_index(last_entity)].row = old_row;
    records[index].table = id;
    records[index].row = row;

    const ecs_column *end = from->columns + from->sized_count;
    for (const ecs_column *column = from->columns; column < end; column++) {
        size_t size = column->size;
        char *values = column->values;
        char *destination = ecs_values_in(column->component, id);
        if (destination)
            ecs_copy(destination + row * size, values + old_row * size, size);
        ecs_copy(values + old_row * size, values + last * size, size);
    }
}

static inline ecs_table *ecs_table_of(const ecs_storage *storage, uint32_t index)
{
    return storage->tables.items[storage->records.items[index].table];
}

/* The table's node in the list of tables that have this pair. */
ecs_pair_node *ecs_tables_pair_node(const ecs_table *table, ecs_key pair);

/* Frees the tables that have been empty since the last sweep. */
void ecs_tables_sweep(ecs_storage *storage);

/* Makes the listed tables the oldest, in that order, and frees the others that are empty. False
 * when memory runs out. */
bool ecs_tables_reorder(ecs_storage *storage, const ecs_table_list *listed);

#endif
