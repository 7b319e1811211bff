/* Gives an entity a component and takes it away, at once, between ecs_enter and ecs_leave. */
#ifndef SERVER_ECS_COMPONENT_H
#define SERVER_ECS_COMPONENT_H

#include "server/ecs/world.h"

/* Sets it to `value`, or if that is NULL only makes sure that it is there. */
bool ecs_component_put(tw_world *world, tw_entity entity, ecs_component *component,
                       const void *value);

bool ecs_component_remove(tw_world *world, tw_entity entity, ecs_component *component);

/* Tells watchers and observers that a value was set in place. */
void ecs_component_announce(tw_world *world, tw_entity entity, const ecs_component *component);

static inline void ecs_holder_joins(ecs_component *component, uint32_t index)
{
    component->holders++;
    component->holders_xor ^= index;
}

/* After the observers, and before the value goes. */
static inline void ecs_holder_leaves(ecs_store *store, ecs_component *component, tw_entity entity)
{
    component->holders--;
    component->holders_xor ^= ecs_index(entity);
    if (component == store->attachment.component)
        store->attachment.on_remove(store->attachment.self, entity);
}

/* The set has room, and its map covers the entity. */
static inline void ecs_set_insert(ecs_component *component, tw_entity entity, const void *value)
{
    ecs_table *set = component->set;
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

#endif
