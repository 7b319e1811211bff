/* Writes a world's order. order_read.c reads the same parts in the same order. */
#include "server/ecs/dirty_set.h"
#include "server/ecs/order.h"
#include "server/ecs/query.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"

static void put_names(byte_writer *writer, const ecs_storage *storage)
{
    bytes_put_number(writer, storage->component_count);
    for (uint32_t i = 0; i < storage->component_count; i++)
        bytes_put_text(writer, storage->components[i].description->name);
    bytes_put_number(writer, storage->relation_count);
    for (uint32_t i = 0; i < storage->relation_count; i++)
        bytes_put_text(writer, storage->relations[i].description->name);
}

static void put_free_ids(byte_writer *writer, const ecs_storage *storage)
{
    bytes_put_number(writer,
                     storage->records.count - storage->entity_count - storage->exhausted_count);
    for (uint32_t index = storage->first_free; index != ECS_NO_INDEX;
         index = storage->records.items[index].row)
        bytes_put_number(writer, index);
}

static void put_rows(byte_writer *writer, const ecs_table *table)
{
    bytes_put_number(writer, table->count);
    for (uint32_t row = 0; row < table->count; row++)
        bytes_put_number(writer, ecs_index(table->entities[row]));
}

static void put_tables(byte_writer *writer, const ecs_storage *storage)
{
    bytes_put_number(writer, storage->tables_by_age.count);
    for (uint32_t i = 0; i < storage->tables_by_age.count; i++) {
        const ecs_table *table = storage->tables_by_age.items[i];
        bytes_put_number(writer, table->key_count);
        for (uint32_t key = 0; key < table->key_count; key++)
            bytes_put_number(writer, table->keys[key]);
        bytes_put_number(writer, table->used);
        put_rows(writer, table);
    }
    bytes_put_number(writer, storage->sparse.count);
    for (uint32_t i = 0; i < storage->sparse.count; i++) {
        bytes_put_number(writer, storage->sparse.items[i]->number);
        put_rows(writer, storage->sparse.items[i]->set);
    }
}

/* Each index plus one, and then a zero. */
static void put_changes(byte_writer *writer, const ecs_dirty_set *changes)
{
    for (uint32_t index = ecs_dirty_next(changes, 0); index != ECS_NO_INDEX;
         index = ecs_dirty_next(changes, index + 1))
        bytes_put_number(writer, index + 1);
    bytes_put_number(writer, 0);
}

static void put_systems(byte_writer *writer, const ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->systems.count; i++) {
        const ecs_system *system = storage->systems.items[i];
        if (!system->query->changes)
            continue;
        bytes_put_text(writer, system->name);
        put_changes(writer, system->query->changes);
    }
    bytes_put_text(writer, "");
}

static void put_query(byte_writer *writer, const ecs_query *query)
{
    bytes_put_number(writer, query->term_count);
    for (const ecs_term *term = query->terms; term < query->terms + query->term_count; term++) {
        bytes_put_number(writer, term->kind);
        bytes_put_number(writer,
                         term->component ? term->component->number : term->relation->number);
    }
    bytes_put_number(writer, query->run_key);
    put_changes(writer, query->changes);
}

static void put_queries(byte_writer *writer, const ecs_storage *storage)
{
    for (uint32_t i = 0; i < ECS_QUERY_BUCKETS; i++)
        for (const ecs_query *query = storage->query_buckets[i]; query;
             query = query->next_in_bucket)
            if (query->changes)
                put_query(writer, query);
    bytes_put_number(writer, 0);
}

void ecs_order_write(const tw_world *world, byte_writer *writer)
{
    put_names(writer, world->storage);
    put_free_ids(writer, world->storage);
    put_tables(writer, world->storage);
    put_systems(writer, world->storage);
    put_queries(writer, world->storage);
}
