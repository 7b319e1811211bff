#include "server/ecs/entity.h"

#include "server/ecs/names.h"
#include "server/ecs/pair.h"

void ecs_despawn_pending(ecs_storage *storage, uint32_t index)
{
    if (storage->names.by_hash.count)
        ecs_names_remove(&storage->names, index);
    ecs_ids_release(storage, index);
}

void ecs_spawn_pending(tw_world *world, tw_entity entity, const ecs_part *parts, uint32_t count)
{
    ecs_table *table = ecs_reserve_rows(world, parts, count, 1);
    if (!table) {
        ecs_despawn_pending(world->storage, ecs_index(entity));
        return;
    }
    world->storage->records.items[ecs_index(entity)] =
        (ecs_record){ ecs_generation(entity), table->id, table->count };
    table->entities[table->count] = entity;
    ecs_spawn_rows(world, table, parts, count, 1, ecs_index(entity));
}

/* All observers run before anything is removed, so that each sees the whole entity. */
static void notify_removals(tw_world *world, tw_entity entity, const ecs_table *table)
{
    const ecs_storage *storage = world->storage;
    for (uint32_t i = 0; i < table->column_count; i++)
        if (table->columns[i].component != storage->notified_first)
            ecs_notify(world, ECS_ON_REMOVE, entity, table->columns[i].component);
    for (uint32_t i = 0; i < storage->sparse.count; i++) {
        const ecs_component *component = storage->sparse.items[i];
        if (component->observers.count && index_map_get(&component->set_rows, ecs_index(entity)))
            ecs_notify_component(world, ECS_ON_REMOVE, entity, component);
    }
}

/* Despawns the children of `target`, and removes the other pairs that point to it. */
static bool release_sources(tw_world *world, uint32_t target)
{
    ecs_storage *storage = world->storage;
    const ecs_relation *child_of = &storage->relations[ECS_CHILD_OF];
    for (uint32_t link; (link = ecs_link_first(child_of, ECS_TARGET, target));)
        if (!ecs_despawn(world, ecs_id(storage, ecs_link_end(child_of, ECS_SOURCE, link))))
            return false;
    for (uint32_t i = ECS_CHILD_OF + 1; i < storage->relation_count; i++)
        if (!ecs_pairs_remove_all(world, &storage->relations[i], ECS_TARGET, target))
            return false;
    return true;
}

bool ecs_despawn(tw_world *world, tw_entity entity)
{
    ecs_storage *storage = world->storage;
    uint32_t index = ecs_index(entity);
    if (storage->notified_first && ecs_value(storage, index, storage->notified_first))
        ecs_notify(world, ECS_ON_REMOVE, entity, storage->notified_first);
    if (storage->pair_count && !release_sources(world, index))
        return false;
    ecs_table *table = ecs_table_of(storage, index);
    notify_removals(world, entity, table);
    if (storage->pair_count)
        ecs_pairs_release_targets(world, index);

    for (uint32_t i = 0; i < table->column_count; i++)
        ecs_holder_remove(storage, table->columns[i].component, entity);
    for (uint32_t i = 0; i < storage->sparse.count; i++) {
        ecs_component *component = storage->sparse.items[i];
        if (component->holders && index_map_get(&component->set_rows, index)) {
            ecs_holder_remove(storage, component, entity);
            ecs_set_erase(component, index);
        }
    }
    uint32_t row = storage->records.items[index].row;
    storage->records.items[ecs_index(ecs_table_remove_row(table, row))].row = row;
    ecs_despawn_pending(storage, index);
    return true;
}
