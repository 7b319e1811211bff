#include "server/ecs/catalog.h"

#include "server/ecs/query.h"
#include "server/ecs/relation.h"

static ecs_table **bucket_of(const ecs_store *store, uint64_t hash)
{
    return &store->buckets.items[hash & (store->buckets.count - 1)];
}

static void add_to_bucket(ecs_store *store, ecs_table *table)
{
    ecs_table **bucket = bucket_of(store, table->hash);
    table->next_in_bucket = *bucket;
    *bucket = table;
}

static void refill_buckets(ecs_store *store)
{
    memset(store->buckets.items, 0, store->buckets.count * sizeof(ecs_table *));
    for (uint32_t id = ECS_BARE; id < store->tables.count; id++)
        if (store->tables.items[id])
            add_to_bucket(store, store->tables.items[id]);
}

static index_map *first_tables(const ecs_store *store, ecs_key pair)
{
    return &store->relations[(pair >> 32) - 1].first_table;
}

ecs_neighbours *ecs_catalog_neighbours(const ecs_table *table, ecs_key pair)
{
    uint32_t i = 0;
    while (table->keys[table->column_count + i] != pair)
        i++;
    return &table->neighbours[i];
}

static void join_neighbours(ecs_store *store, const ecs_table *table, ecs_key pair)
{
    uint32_t *first = index_map_at(first_tables(store, pair), (uint32_t)pair);
    ecs_catalog_neighbours(table, pair)->next = *first;
    if (*first)
        ecs_catalog_neighbours(store->tables.items[*first], pair)->previous = table->id;
    *first = table->id;
}

static void leave_neighbours(ecs_store *store, const ecs_table *table, ecs_key pair)
{
    ecs_neighbours own = *ecs_catalog_neighbours(table, pair);
    if (own.next)
        ecs_catalog_neighbours(store->tables.items[own.next], pair)->previous = own.previous;
    if (own.previous)
        ecs_catalog_neighbours(store->tables.items[own.previous], pair)->next = own.next;
    else
        *index_map_at(first_tables(store, pair), (uint32_t)pair) = own.next;
}

static bool make_room(ecs_store *store, const ecs_table *table)
{
    while (store->first_hole < store->tables.count && store->tables.items[store->first_hole])
        store->first_hole++;
    if (!array_extend(&store->tables, store->first_hole + 1))
        return false;
    if (store->tables.count * 2 > store->buckets.count) {
        uint32_t doubled = store->buckets.count * 2;
        if (!array_extend(&store->buckets, doubled))
            return false;
        refill_buckets(store);
    }
    for (uint32_t i = 0; i < table->column_count; i++)
        if (!array_extend(&table->columns[i].component->by_table, store->first_hole + 1))
            return false;
    for (uint32_t i = table->column_count; i < table->key_count; i++)
        if (!index_map_reserve(first_tables(store, table->keys[i]), (uint32_t)table->keys[i]))
            return false;
    return true;
}

/* The table has an id, and its components learn of it. */
static void show_columns(const ecs_table *table)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        table->columns[i].component->by_table.items[table->id] = table->columns[i].values;
}

static void discard(ecs_table *table)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        table->columns[i].component->by_table.items[table->id] = NULL;
    ecs_table_destroy(table);
}

/* Makes the table whose keys are in the scratch array. */
static ecs_table *create(ecs_store *store, uint64_t hash)
{
    ecs_table *table =
        ecs_table_create(store, store->scratch_keys.items, store->scratch_keys.count);
    if (!table || !make_room(store, table)) {
        ecs_table_destroy(table);
        return NULL;
    }
    table->hash = hash;
    table->id = store->first_hole;
    show_columns(table);
    if (!ecs_queries_add_table(store, table)) {
        discard(table);
        return NULL;
    }
    store->tables.items[table->id] = table;
    add_to_bucket(store, table);
    for (uint32_t i = table->column_count; i < table->key_count; i++)
        join_neighbours(store, table, table->keys[i]);
    return table;
}

bool ecs_catalog_init(ecs_store *store)
{
    if (!array_extend(&store->buckets, 16) || !array_extend(&store->tables, ECS_BARE + 1))
        return false;
    for (uint32_t id = 0; id <= ECS_BARE; id++) {
        store->tables.items[id] = ecs_table_create(store, NULL, 0);
        if (!store->tables.items[id])
            return false;
        store->tables.items[id]->id = id;
    }
    refill_buckets(store);
    return true;
}

void ecs_catalog_free(ecs_store *store)
{
    for (uint32_t id = 0; id < store->tables.count; id++)
        ecs_table_destroy(store->tables.items[id]);
    ecs_table_free_retired(store);
    array_free(&store->tables);
    array_free(&store->buckets);
    array_free(&store->scratch_keys);
}

/* The scratch array has room. */
static void insert_scratch_key(ecs_store *store, ecs_key key)
{
    ecs_key *keys = store->scratch_keys.items;
    uint32_t at = store->scratch_keys.count++;
    for (; at > 0 && keys[at - 1] > key; at--)
        keys[at] = keys[at - 1];
    keys[at] = key;
}

static bool is_for_parts(const ecs_table *table, const ecs_part *parts, uint32_t count)
{
    uint32_t keys = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].component->set)
            continue;
        if (!ecs_values_in(parts[i].component, table->id))
            return false;
        keys++;
    }
    return keys == table->key_count;
}

ecs_table *ecs_catalog_for_parts(ecs_store *store, const ecs_part *parts, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash += parts[i].component->hash;
    for (ecs_table *table = *bucket_of(store, hash); table; table = table->next_in_bucket)
        if (table->hash == hash && is_for_parts(table, parts, count))
            return table;

    if (!array_reserve(&store->scratch_keys, count))
        return NULL;
    store->scratch_keys.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!parts[i].component->set)
            insert_scratch_key(store, parts[i].component->number);
    return create(store, hash);
}

static bool is_neighbour(const ecs_table *other, const ecs_table *table, ecs_key removed,
                         ecs_key added)
{
    if (other->key_count + (removed != ECS_NO_KEY) != table->key_count + (added != ECS_NO_KEY))
        return false;
    const ecs_key *next = table->keys;
    const ecs_key *end = next + table->key_count;
    for (uint32_t i = 0; i < other->key_count; i++) {
        if (other->keys[i] == added)
            continue;
        next += next < end && *next == removed;
        if (next == end || *next++ != other->keys[i])
            return false;
    }
    return true;
}

static ecs_table *create_neighbour(ecs_store *store, const ecs_table *table, ecs_key removed,
                                   ecs_key added, uint64_t hash)
{
    if (!array_reserve(&store->scratch_keys, table->key_count + 1))
        return NULL;
    store->scratch_keys.count = 0;
    for (uint32_t i = 0; i < table->key_count; i++)
        if (table->keys[i] != removed)
            insert_scratch_key(store, table->keys[i]);
    if (added != ECS_NO_KEY)
        insert_scratch_key(store, added);
    return create(store, hash);
}

ecs_table *ecs_catalog_neighbour(ecs_store *store, const ecs_table *table, ecs_key removed,
                                 ecs_key added)
{
    uint64_t hash = table->hash - ecs_key_hash(removed) + ecs_key_hash(added);
    ecs_table *other = *bucket_of(store, hash);
    while (other && !(other->hash == hash && is_neighbour(other, table, removed, added)))
        other = other->next_in_bucket;
    if (!other)
        other = create_neighbour(store, table, removed, added, hash);
    return other && ecs_table_reserve(store, other, 1) ? other : NULL;
}

ecs_table *ecs_catalog_learn_edge(ecs_store *store, ecs_table *table,
                                  const ecs_component *component)
{
    ecs_table *other = ecs_values_in(component, table->id)
                           ? ecs_catalog_neighbour(store, table, component->number, ECS_NO_KEY)
                           : ecs_catalog_neighbour(store, table, ECS_NO_KEY, component->number);
    if (other)
        table->edges[component->number % ECS_EDGES] = (ecs_edge){ component->number, other->id };
    return other;
}

void ecs_catalog_sweep(ecs_store *store)
{
    bool any_idle = false;
    for (uint32_t id = ECS_BARE + 1; id < store->tables.count; id++) {
        ecs_table *table = store->tables.items[id];
        if (!table)
            continue;
        table->idle = !table->count && !table->used;
        table->used = false;
        any_idle |= table->idle;
    }
    if (!any_idle)
        return;

    store->mould.table = 0;
    ecs_queries_drop_idle_tables(store);
    for (uint32_t id = ECS_BARE; id < store->tables.count; id++) {
        ecs_table *table = store->tables.items[id];
        if (table)
            memset(table->edges, 0, sizeof table->edges);
        if (!table || !table->idle)
            continue;
        for (uint32_t i = table->column_count; i < table->key_count; i++)
            leave_neighbours(store, table, table->keys[i]);
        discard(table);
        store->tables.items[id] = NULL;
    }
    store->first_hole = 0;
    refill_buckets(store);
}
