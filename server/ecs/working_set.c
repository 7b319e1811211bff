/* Lists the memory that a step of a world reads. */
#include "server/ecs/dirty_set.h"
#include "server/ecs/host.h"
#include "server/ecs/query.h"
#include "server/ecs/system.h"

static void list_table(const ecs_table *table, const ecs_query *query, working_set *lines)
{
    working_set_add(lines, table, offsetof(ecs_table, hash));
    working_set_add(lines, table->entities, table->count * sizeof(tw_entity));
    for (uint32_t i = 0; i < table->sized_count; i++) {
        const ecs_column *column = &table->columns[i];
        if (ecs_query_flags(query, column->component) & ECS_READS)
            working_set_add(lines, column->values, (size_t)table->count * column->size);
    }
}

static void list_query(const ecs_query *query, working_set *lines)
{
    working_set_add(lines, query, sizeof *query);
    working_set_add(lines, query->terms, query->term_count * sizeof *query->terms);
    working_set_add_array(lines, &query->tables);
    for (uint32_t i = 0; i < query->tables.count && !working_set_is_full(lines); i++)
        list_table(query->tables.items[i], query, lines);
}

static void list_component(const ecs_component *component, working_set *lines)
{
    working_set_add(lines, component, sizeof *component);
    working_set_add_array(lines, &component->by_table);
    working_set_add_array(lines, &component->dirty_sets);
    for (uint32_t i = 0; i < component->dirty_sets.count; i++)
        ecs_dirty_list_working_set(component->dirty_sets.items[i], lines);
}

void ecs_list_working_set(const tw_world *world, working_set *lines)
{
    const ecs_storage *storage = world->storage;
    working_set_add(lines, storage, sizeof *storage);
    working_set_add_array(lines, &storage->schedule);
    for (uint32_t i = 0; i < storage->schedule.count; i++)
        working_set_add(lines, storage->schedule.items[i], sizeof(ecs_system));
    for (uint32_t i = 0; i < storage->component_count; i++)
        if (storage->components[i].holders)
            list_component(&storage->components[i], lines);
    for (uint32_t i = 0; i < storage->queries.count; i++)
        list_query(storage->queries.items[i], lines);
    working_set_add_array(lines, &storage->tables);
    working_set_add_array(lines, &storage->records);
}
