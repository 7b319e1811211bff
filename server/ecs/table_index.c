#include "server/ecs/table_index.h"

#include "server/ecs/query.h"
#include "server/ecs/relation.h"

/* Not a hash_map, whose longer lookup measurably slows each change of a fragmenting pair. */
static ecs_table **bucket_of(const ecs_storage *storage, uint64_t hash)
{
    return &storage->buckets.items[hash & (storage->buckets.count - 1)];
}

static void add_to_bucket(ecs_storage *storage, ecs_table *table)
{
    table->next_in_bucket = *bucket_of(storage, table->hash);
    *bucket_of(storage, table->hash) = table;
}

static void refill_buckets(ecs_storage *storage)
{
    memset(storage->buckets.items, 0, storage->buckets.count * sizeof(ecs_table *));
    for (uint32_t id = ECS_BARE; id < storage->tables.count; id++)
        if (storage->tables.items[id])
            add_to_bucket(storage, storage->tables.items[id]);
}

static index_map *first_tables(const ecs_storage *storage, ecs_key pair)
{
    return &storage->relations[(pair >> 32) - 1].first_table;
}

ecs_pair_node *ecs_tables_pair_node(const ecs_table *table, ecs_key pair)
{
    uint32_t i = 0;
    while (table->keys[table->column_count + i] != pair)
        i++;
    return &table->pair_nodes[i];
}

static void link_pair_node(ecs_storage *storage, const ecs_table *table, ecs_key pair)
{
    uint32_t *first = index_map_at(first_tables(storage, pair), (uint32_t)pair);
    *ecs_tables_pair_node(table, pair) = (ecs_pair_node){ .next = *first };
    if (*first)
        ecs_tables_pair_node(storage->tables.items[*first], pair)->previous = table->id;
    *first = table->id;
}

static void unlink_pair_node(ecs_storage *storage, const ecs_table *table, ecs_key pair)
{
    ecs_pair_node own = *ecs_tables_pair_node(table, pair);
    if (own.next)
        ecs_tables_pair_node(storage->tables.items[own.next], pair)->previous = own.previous;
    if (own.previous)
        ecs_tables_pair_node(storage->tables.items[own.previous], pair)->next = own.next;
    else
        *index_map_at(first_tables(storage, pair), (uint32_t)pair) = own.next;
}

static bool reserve_id(ecs_storage *storage, const ecs_table *table)
{
    while (storage->first_free_table < storage->tables.count &&
           storage->tables.items[storage->first_free_table])
        storage->first_free_table++;
    if (!array_extend(&storage->tables, storage->first_free_table + 1) ||
        !array_reserve(&storage->tables_by_age, storage->tables.count))
        return false;
    if (storage->tables.count * 2 > storage->buckets.count) {
        uint32_t doubled = storage->buckets.count * 2;
        if (!array_extend(&storage->buckets, doubled))
            return false;
        refill_buckets(storage);
    }
    for (uint32_t i = 0; i < table->column_count; i++)
        if (!array_extend(&table->columns[i].component->by_table, storage->first_free_table + 1))
            return false;
    for (uint32_t i = table->column_count; i < table->key_count; i++)
        if (!index_map_reserve(first_tables(storage, table->keys[i]), (uint32_t)table->keys[i]))
            return false;
    return true;
}

static void discard(ecs_storage *storage, ecs_table *table)
{
    storage->tables.items[table->id] = NULL;
    for (uint32_t i = 0; i < table->column_count; i++)
        table->columns[i].component->by_table.items[table->id] = NULL;
    ecs_table_destroy(table);
}

/* Creates the table whose keys are in `scratch_keys`. */
static ecs_table *create(ecs_storage *storage, uint64_t hash)
{
    ecs_table *table =
        ecs_table_create(storage, storage->scratch_keys.items, storage->scratch_keys.count);
    if (!table || !reserve_id(storage, table)) {
        ecs_table_destroy(table);
        return NULL;
    }
    table->hash = hash;
    table->id = storage->first_free_table;
    storage->tables.items[table->id] = table;
    for (uint32_t i = 0; i < table->column_count; i++)
        table->columns[i].component->by_table.items[table->id] = table->columns[i].values;
    if (!ecs_queries_add_table(storage, table)) {
        discard(storage, table);
        return NULL;
    }
    add_to_bucket(storage, table);
    storage->tables_by_age.items[storage->tables_by_age.count++] = table;
    for (uint32_t i = table->column_count; i < table->key_count; i++)
        link_pair_node(storage, table, table->keys[i]);
    return table;
}

bool ecs_tables_init(ecs_storage *storage)
{
    if (!array_extend(&storage->buckets, 16) || !array_extend(&storage->tables, ECS_BARE + 1))
        return false;
    for (uint32_t id = 0; id <= ECS_BARE; id++) {
        storage->tables.items[id] = ecs_table_create(storage, NULL, 0);
        if (!storage->tables.items[id])
            return false;
        storage->tables.items[id]->id = id;
    }
    refill_buckets(storage);
    return array_push(&storage->tables_by_age, storage->tables.items[ECS_BARE]);
}

void ecs_tables_free(ecs_storage *storage)
{
    for (uint32_t id = 0; id < storage->tables.count; id++)
        ecs_table_destroy(storage->tables.items[id]);
    ecs_table_free_old_blocks(storage);
    array_free(&storage->tables);
    array_free(&storage->tables_by_age);
    array_free(&storage->buckets);
    array_free(&storage->scratch_keys);
}

/* Keeps the keys sorted. The caller has reserved the capacity. */
static void insert_scratch_key(ecs_storage *storage, ecs_key key)
{
    ecs_key *keys = storage->scratch_keys.items;
    uint32_t at = storage->scratch_keys.count++;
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

ecs_table *ecs_tables_for_parts(ecs_storage *storage, const ecs_part *parts, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash += parts[i].component->hash;
    for (ecs_table *table = *bucket_of(storage, hash); table; table = table->next_in_bucket)
        if (table->hash == hash && is_for_parts(table, parts, count))
            return table;

    if (!array_reserve(&storage->scratch_keys, count))
        return NULL;
    storage->scratch_keys.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!parts[i].component->set)
            insert_scratch_key(storage, parts[i].component->number);
    return create(storage, hash);
}

static bool is_variant(const ecs_table *other, const ecs_table *table, ecs_key removed,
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

static ecs_table *create_variant(ecs_storage *storage, const ecs_table *table, ecs_key removed,
                                 ecs_key added, uint64_t hash)
{
    if (!array_reserve(&storage->scratch_keys, table->key_count + 1))
        return NULL;
    storage->scratch_keys.count = 0;
    for (uint32_t i = 0; i < table->key_count; i++)
        if (table->keys[i] != removed)
            insert_scratch_key(storage, table->keys[i]);
    if (added != ECS_NO_KEY)
        insert_scratch_key(storage, added);
    return create(storage, hash);
}

ecs_table *ecs_tables_variant(ecs_storage *storage, const ecs_table *table, ecs_key removed,
                              ecs_key added)
{
    uint64_t hash = table->hash - ecs_key_hash(removed) + ecs_key_hash(added);
    ecs_table *other = *bucket_of(storage, hash);
    while (other && !(other->hash == hash && is_variant(other, table, removed, added)))
        other = other->next_in_bucket;
    if (!other)
        other = create_variant(storage, table, removed, added, hash);
    return other && ecs_table_reserve(storage, other, 1) ? other : NULL;
}

ecs_table *ecs_tables_cache_edge(ecs_storage *storage, ecs_table *table,
                                 const ecs_component *component)
{
    ecs_table *other = ecs_values_in(component, table->id)
                           ? ecs_tables_variant(storage, table, component->number, ECS_NO_KEY)
                           : ecs_tables_variant(storage, table, ECS_NO_KEY, component->number);
    if (other)
        table->edges[component->number % ECS_EDGES] = (ecs_edge){ component->number, other->id };
    return other;
}

static void free_idle_tables(ecs_storage *storage)
{
    storage->spawn_cache.table = 0;
    ecs_queries_drop_idle_tables(storage);
    ecs_table_list *tables = &storage->tables_by_age;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < tables->count; at++) {
        ecs_table *table = tables->items[at];
        memset(table->edges, 0, sizeof table->edges);
        if (!table->idle) {
            tables->items[kept++] = table;
            continue;
        }
        for (uint32_t i = table->column_count; i < table->key_count; i++)
            unlink_pair_node(storage, table, table->keys[i]);
        discard(storage, table);
    }
    tables->count = kept;
    storage->first_free_table = 0;
    refill_buckets(storage);
}

void ecs_tables_sweep(ecs_storage *storage)
{
    bool any_idle = false;
    for (uint32_t at = 0; at < storage->tables_by_age.count; at++) {
        ecs_table *table = storage->tables_by_age.items[at];
        table->idle = !table->count && !table->used && table->id != ECS_BARE;
        table->used = false;
        any_idle |= table->idle;
    }
    if (any_idle)
        free_idle_tables(storage);
}

/* As if the table had just been created. Until then it is marked as idle. */
static void make_newest(ecs_storage *storage, ecs_table *table, ecs_table_list *order)
{
    if (!table->idle)
        return;
    table->idle = false;
    assert(order->items && order->count < order->capacity);
    order->items[order->count++] = table;
    for (uint32_t i = table->column_count; i < table->key_count; i++) {
        unlink_pair_node(storage, table, table->keys[i]);
        link_pair_node(storage, table, table->keys[i]);
    }
}

bool ecs_tables_reorder(ecs_storage *storage, const ecs_table_list *listed)
{
    ecs_table_list order = { 0 }, *all = &storage->tables_by_age;
    if (!array_reserve(&order, storage->tables.count))
        return false;
    for (uint32_t i = 0; i < all->count; i++)
        all->items[i]->idle = true;
    make_newest(storage, storage->tables.items[ECS_BARE], &order);
    for (uint32_t i = 0; i < listed->count; i++)
        make_newest(storage, listed->items[i], &order);
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i]->count)
            make_newest(storage, all->items[i], &order);

    free_idle_tables(storage);
    array_free(all);
    *all = order;
    return ecs_queries_gather_again(storage);
}
