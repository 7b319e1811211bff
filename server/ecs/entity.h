/* Spawns and despawns immediately. Call these between ecs_defer_begin and ecs_defer_end. */
#ifndef SERVER_ECS_ENTITY_H
#define SERVER_ECS_ENTITY_H

#include "server/ecs/component.h"
#include "server/ecs/ids.h"

/* Gives a pending entity its components. When memory runs out, despawns it instead. */
void ecs_spawn_pending(tw_world *world, tw_entity entity, const ecs_part *parts, uint32_t count);

bool ecs_despawn(tw_world *world, tw_entity entity);
void ecs_despawn_pending(ecs_storage *storage, uint32_t index);

static inline bool ecs_set_reserve(ecs_storage *storage, ecs_component *component,
                                   const tw_entity *entities, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!index_map_reserve(&component->set_rows, ecs_index(entities[i])))
            return false;
    return ecs_table_reserve(storage, component->set, count);
}

static inline const void *ecs_part_value(const ecs_part *part, uint32_t position)
{
    return part->value ? (const char *)part->value + (size_t)position * part->component->size
                       : NULL;
}

static inline void ecs_fill_part(tw_world *world, const ecs_table *table, const ecs_part *part,
                                 const tw_entity *entities, uint32_t count)
{
    ecs_component *component = part->component;
    if (component->set) {
        for (uint32_t i = 0; i < count; i++)
            ecs_set_insert(component, entities[i], ecs_part_value(part, i));
    } else {
        ecs_fill(ecs_value_in(component, table->id, table->count), part->value,
                 (size_t)count * component->size);
    }
    if (component->dirty_sets.count)
        ecs_mark_many(world, component, entities, count);
}

static inline void ecs_notify_part(tw_world *world, const ecs_part *part, const tw_entity *entities,
                                   uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ecs_notify_component(world, ECS_ON_ADD, entities[i], part->component);
        if (part->value)
            ecs_notify_component(world, ECS_ON_SET, entities[i], part->component);
    }
}

/* Completes a spawn whose ids are in the `count` rows past the table's end, with their records
 * pointing there. When memory runs out, despawns them instead. */
ECS_INLINE bool ecs_spawn_rows(tw_world *world, ecs_table *table, const ecs_part *parts,
                               uint32_t part_count, uint32_t count, uint32_t indices_xor)
{
    const tw_entity *entities = table->entities + table->count;
    const ecs_part *end = parts + part_count;
    for (const ecs_part *part = parts; part < end; part++) {
        if (part->component->set &&
            !ecs_set_reserve(world->storage, part->component, entities, count)) {
            for (uint32_t i = count; i > 0; i--)
                ecs_despawn_pending(world->storage, ecs_index(entities[i - 1]));
            return ecs_out_of_memory(world);
        }
    }

    for (const ecs_part *part = parts; part < end; part++) {
        ecs_fill_part(world, table, part, entities, count);
        part->component->holders += count;
        part->component->holders_xor ^= indices_xor;
    }
    table->count += count;

    for (const ecs_part *part = parts; part < end; part++)
        if (part->component->observers.count)
            ecs_notify_part(world, part, entities, count);
    return true;
}

static inline ecs_table *ecs_reserve_rows(tw_world *world, const ecs_part *parts,
                                          uint32_t part_count, uint32_t count)
{
    ecs_table *table = ecs_tables_for_parts(world->storage, parts, part_count);
    if (table && ecs_table_reserve(world->storage, table, count))
        return table;
    ecs_raise(world, "out of memory");
    return NULL;
}

#endif
