/* The tables of a world: found by their keys, made on demand, and freed once they stand empty. */
#ifndef SERVER_ECS_CATALOG_H
#define SERVER_ECS_CATALOG_H

#include "common/base/random.h"
#include "server/ecs/registry.h"

#define ECS_NO_KEY UINT64_MAX

/* A table's hash is the sum of these, so a neighbour's hash is one addition away. */
static inline uint64_t ecs_key_hash(ecs_key key)
{
    return key == ECS_NO_KEY ? 0 : random_mix(key + 1);
}

bool ecs_catalog_init(ecs_store *store);
void ecs_catalog_free(ecs_store *store);

/* The table for the parts that are not sparse. Here and below, NULL when memory runs out. */
ecs_table *ecs_catalog_for_parts(ecs_store *store, const ecs_part *parts, uint32_t count);

/* The table like `table` but for these two keys, either of which may be ECS_NO_KEY. It has room
 * for one more row. */
ecs_table *ecs_catalog_neighbour(ecs_store *store, const ecs_table *table, ecs_key removed,
                                 ecs_key added);

ecs_table *ecs_catalog_learn_edge(ecs_store *store, ecs_table *table,
                                  const ecs_component *component);

/* The neighbour that differs by having or lacking this component. It has room for one more row. */
static inline ecs_table *ecs_catalog_across(ecs_store *store, ecs_table *table,
                                            const ecs_component *component)
{
    ecs_edge edge = table->edges[component->number % ECS_EDGES];
    ecs_table *other = store->tables.items[edge.table]; /* table 0 never has room */
    if (edge.number == component->number && other->count < other->capacity)
        return other;
    return ecs_catalog_learn_edge(store, table, component);
}

/* Moves an entity into a table that has room, with the values that both tables hold. */
static inline void ecs_catalog_move(ecs_store *store, uint32_t index, ecs_table *to)
{
    ecs_record *records = store->records.items;
    ecs_table *from = store->tables.items[records[index].table];
    uint32_t old_row = records[index].row;
    uint32_t last = --from->count;
    uint32_t row = to->count++;
    uint32_t id = to->id;
    from->used = true;

    tw_entity filler = from->entities[last];
    to->entities[row] = from->entities[old_row];
    from->entities[old_row] = filler;
    records[ecs_index(filler)].row = old_row;
    records[index].table = id;
    records[index].row = row;

    const ecs_column *end = from->columns + from->sized_count;
    for (const ecs_column *column = from->columns; column < end; column++) {
        size_t size = column->size;
        char *values = column->values;
        char *arriving = ecs_values_in(column->component, id);
        if (arriving)
            ecs_copy(arriving + row * size, values + old_row * size, size);
        ecs_copy(values + old_row * size, values + last * size, size);
    }
}

/* Takes an entity out of its table, leaving its record to the caller. */
static inline void ecs_catalog_evict(ecs_store *store, const ecs_record *record)
{
    uint32_t row = record->row;
    tw_entity moved = ecs_table_remove_row(store->tables.items[record->table], row);
    store->records.items[ecs_index(moved)].row = row;
}

static inline ecs_table *ecs_catalog_table_of(const ecs_store *store, uint32_t index)
{
    return store->tables.items[store->records.items[index].table];
}

/* Where a table that has this pair stands among the others that do. */
ecs_neighbours *ecs_catalog_neighbours(const ecs_table *table, ecs_key pair);

/* Frees the tables that have been empty since the last sweep. */
void ecs_catalog_sweep(ecs_store *store);

#endif
