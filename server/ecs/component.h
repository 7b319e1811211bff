/* Adds, sets and removes a component immediately. Call these between ecs_defer_begin and
 * ecs_defer_end. They are inline because they are most of tw_set and tw_remove. */
#ifndef SERVER_ECS_COMPONENT_H
#define SERVER_ECS_COMPONENT_H

#include "server/ecs/dirty_set.h"
#include "server/ecs/observer.h"
#include "server/ecs/table_index.h"

static inline void ecs_holder_add(ecs_component *component, uint32_t index)
{
    component->holders++;
    component->holders_xor ^= index;
}

/* Call it after the observers have run, and before the value is removed. */
static inline void ecs_holder_remove(ecs_storage *storage, ecs_component *component,
                                     tw_entity entity)
{
    component->holders--;
    component->holders_xor ^= ecs_index(entity);
    if (component == storage->attachment.component)
        storage->attachment.on_remove(storage->attachment.self, entity);
}

/* The caller has reserved a row of the set, and the entity's place in its map. */
ECS_INLINE void ecs_set_insert(ecs_component *component, tw_entity entity, const void *value)
{
    ecs_table *set = component->set;
    assert(set->count < set->capacity);
    uint32_t row = set->count++;
    set->entities[row] = entity;
    *index_map_at(&component->set_rows, ecs_index(entity)) = row + 1;
    ecs_fill(ecs_cell(set->columns, row), value, component->size);
}

static inline void ecs_set_erase(ecs_component *component, uint32_t index)
{
    uint32_t *place = index_map_at(&component->set_rows, index);
    tw_entity moved = ecs_table_remove_row(component->set, *place - 1);
    *index_map_at(&component->set_rows, ecs_index(moved)) = *place;
    *place = 0;
}

ECS_INLINE bool ecs_add_to_set(ecs_storage *storage, tw_entity entity, ecs_component *component,
                               const void *value)
{
    if (!ecs_table_reserve(storage, component->set, 1) ||
        !index_map_reserve(&component->set_rows, ecs_index(entity)))
        return false;
    ecs_set_insert(component, entity, value);
    return true;
}

ECS_INLINE bool ecs_add_to_table(ecs_storage *storage, uint32_t index,
                                 const ecs_component *component, const void *value)
{
    ecs_table *to = ecs_tables_follow_edge(storage, ecs_table_of(storage, index), component);
    if (!to)
        return false;
    /* Before the move, since `value` may point into the row that the move overwrites. */
    ecs_fill(ecs_value_in(component, to->id, to->count), value, component->size);
    ecs_tables_move(storage, index, to);
    return true;
}

/* Marks a value that was set in place, and calls its observers. */
static inline void ecs_component_notify_set(tw_world *world, tw_entity entity,
                                            const ecs_component *component)
{
    ecs_mark(component, ecs_index(entity), ECS_WRITE);
    ecs_notify(world, ECS_ON_SET, entity, component);
}

/* Adds the component if the entity lacks it, and copies `value` in unless that is NULL. */
ECS_INLINE bool ecs_component_put(tw_world *world, tw_entity entity, ecs_component *component,
                                  const void *value)
{
    ecs_storage *storage = world->storage;
    uint32_t index = ecs_index(entity);
    void *present = ecs_value(storage, index, component);
    if (present) {
        if (value) {
            ecs_copy(present, value, component->size);
            ecs_component_notify_set(world, entity, component);
        }
        return true;
    }

    if (component->set ? !ecs_add_to_set(storage, entity, component, value)
                       : !ecs_add_to_table(storage, index, component, value))
        return ecs_out_of_memory(world);
    ecs_holder_add(component, index);
    ecs_mark(component, index, ECS_WRITE);
    ecs_notify(world, ECS_ON_ADD, entity, component);
    if (value)
        ecs_notify(world, ECS_ON_SET, entity, component);
    return true;
}

ECS_INLINE bool ecs_component_remove(tw_world *world, tw_entity entity, ecs_component *component)
{
    ecs_storage *storage = world->storage;
    uint32_t index = ecs_index(entity);
    if (!ecs_value(storage, index, component))
        return true;

    ecs_table *to = NULL;
    if (!component->set) {
        to = ecs_tables_follow_edge(storage, ecs_table_of(storage, index), component);
        if (!to)
            return ecs_out_of_memory(world);
    }
    ecs_notify(world, ECS_ON_REMOVE, entity, component);
    ecs_holder_remove(storage, component, entity);
    if (to)
        ecs_tables_move(storage, index, to);
    else
        ecs_set_erase(component, index);
    return true;
}

#endif
