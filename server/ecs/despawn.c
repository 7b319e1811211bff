#include "server/ecs/entity.h"

#include "server/ecs/catalog.h"
#include "server/ecs/commands.h"
#include "server/ecs/component.h"
#include "server/ecs/ids.h"
#include "server/ecs/names.h"
#include "server/ecs/observer.h"
#include "server/ecs/pair.h"

void ecs_despawn_pending(ecs_store *store, uint32_t index)
{
    if (store->names)
        ecs_names_forget(store->names, index);
    ecs_ids_release(store, index);
}

/* All of them come first, so that each sees the entity whole. */
static void notify_removals(tw_world *world, tw_entity entity, const ecs_table *table)
{
    const ecs_store *store = world->store;
    for (uint32_t i = 0; i < table->column_count; i++)
        ecs_notify(world, ECS_ON_REMOVE, entity, table->columns[i].component);
    for (uint32_t i = 0; i < store->sparse.count; i++) {
        const ecs_component *component = store->sparse.items[i];
        if (component->observers.count && index_map_get(&component->set_rows, ecs_index(entity)))
            ecs_notify_component(world, ECS_ON_REMOVE, entity, component);
    }
}

bool ecs_despawn(tw_world *world, tw_entity entity)
{
    ecs_store *store = world->store;
    uint32_t index = ecs_index(entity);
    if (store->pair_count && !ecs_pairs_release_sources(world, index))
        return false;
    const ecs_table *table = ecs_catalog_table_of(store, index);
    notify_removals(world, entity, table);
    if (store->pair_count)
        ecs_pairs_release_targets(world, index);

    for (uint32_t i = 0; i < table->column_count; i++)
        ecs_holder_leaves(store, table->columns[i].component, entity);
    for (uint32_t i = 0; i < store->sparse.count; i++) {
        ecs_component *component = store->sparse.items[i];
        if (component->holders && index_map_get(&component->set_rows, index)) {
            ecs_holder_leaves(store, component, entity);
            ecs_set_erase(component, index);
        }
    }
    ecs_catalog_evict(store, &store->records.items[index]);
    ecs_despawn_pending(store, index);
    return true;
}

bool tw_despawn(tw_world *world, tw_entity entity)
{
    if (!ecs_check_entity(world, "despawn", "it", entity))
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_DESPAWN, entity, 0, NULL, 0);
    ecs_enter(world);
    bool done = ecs_despawn(world, entity);
    ecs_leave(world);
    return done;
}
