/* The tables of a world: found by their keys, made on demand, and freed once they stand empty. */
#ifndef SERVER_ECS_CATALOG_H
#define SERVER_ECS_CATALOG_H

#include "protocol/base/random.h"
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

/* Moves an entity into a table that has room, with the values that both tables hold. */
void ecs_catalog_move(ecs_store *store, uint32_t index, ecs_table *to);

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
