#include "server/ecs/table.h"

#include "protocol/schema/description.h"
#include "server/ecs/world.h"

static size_t aligned(size_t bytes)
{
    return (bytes + DESCRIPTION_MAX_ALIGNMENT - 1) & ~(size_t)(DESCRIPTION_MAX_ALIGNMENT - 1);
}

static void add_columns(ecs_table *table, const ecs_storage *storage, uint32_t count, bool tags)
{
    for (uint32_t i = 0; i < count; i++) {
        ecs_component *component = &storage->components[table->keys[i]];
        if ((component->size == 0) != tags)
            continue;
        /* Until there are rows, any address will do. */
        table->columns[table->column_count++] =
            (ecs_column){ (char *)table, component, component->size, component->number };
    }
}

ecs_table *ecs_table_create(const ecs_storage *storage, const ecs_key *keys, uint32_t key_count)
{
    uint32_t columns = 0;
    while (columns < key_count && keys[columns] < ecs_pair_key(0, 0))
        columns++;
    uint32_t pairs = key_count - columns;

    ecs_table *table = calloc(1, sizeof *table + columns * sizeof(ecs_column) +
                                     key_count * sizeof(ecs_key) + pairs * sizeof(ecs_pair_node));
    if (!table)
        return NULL;
    table->keys = (ecs_key *)(table->columns + columns);
    table->pair_nodes = (ecs_pair_node *)(table->keys + key_count);
    table->key_count = key_count;
    table->used = true;
    for (uint32_t i = 0; i < key_count; i++)
        table->keys[i] = keys[i];

    add_columns(table, storage, columns, false);
    table->sized_count = table->column_count;
    add_columns(table, storage, columns, true);
    return table;
}

void ecs_table_destroy(ecs_table *table)
{
    if (table)
        free(table->entities);
    free(table);
}

size_t ecs_table_bytes(const ecs_table *table, uint32_t capacity)
{
    size_t bytes = aligned(capacity * sizeof(tw_entity));
    for (uint32_t i = 0; i < table->sized_count; i++)
        bytes += aligned((size_t)capacity * table->columns[i].size);
    return bytes;
}

static void keep_old_block(ecs_storage *storage, void *block)
{
    memcpy(block, &storage->old_blocks, sizeof storage->old_blocks);
    storage->old_blocks = block;
}

void ecs_table_free_old_blocks(ecs_storage *storage)
{
    while (storage->old_blocks) {
        void *block = storage->old_blocks;
        memcpy(&storage->old_blocks, block, sizeof storage->old_blocks);
        free(block);
    }
}

bool ecs_table_grow(ecs_storage *storage, ecs_table *table, uint32_t extra)
{
    uint32_t capacity = table->capacity * 2;
    if (capacity < table->count + extra)
        capacity = table->count + extra;
    tw_entity *entities =
        aligned_alloc(DESCRIPTION_MAX_ALIGNMENT, ecs_table_bytes(table, capacity));
    if (!entities)
        return false;

    char *next = (char *)entities + aligned(capacity * sizeof(tw_entity));
    for (uint32_t i = 0; i < table->column_count; i++) {
        ecs_column *column = &table->columns[i];
        ecs_copy(next, column->values, (size_t)table->count * column->size);
        column->values = next;
        if (table->id)
            column->component->by_table.items[table->id] = next;
        next += aligned((size_t)capacity * column->size);
    }
    if (table->entities) {
        memcpy(entities, table->entities, table->count * sizeof(tw_entity));
        keep_old_block(storage, table->entities);
    }
    table->entities = entities;
    table->capacity = capacity;
    return true;
}
