#include "server/ecs/component.h"

#include "server/ecs/catalog.h"
#include "server/ecs/commands.h"
#include "server/ecs/observer.h"
#include "server/ecs/query.h"
#include "server/ecs/watcher.h"

ECS_INLINE bool add_to_set(ecs_store *store, tw_entity entity, ecs_component *component,
                           const void *value)
{
    if (!ecs_table_reserve(store, component->set, 1) ||
        !index_map_reserve(&component->set_rows, ecs_index(entity)))
        return false;
    ecs_set_insert(component, entity, value);
    return true;
}

ECS_INLINE bool add_to_table(ecs_store *store, uint32_t index, const ecs_component *component,
                             const void *value)
{
    ecs_table *to = ecs_catalog_across(store, ecs_catalog_table_of(store, index), component);
    if (!to)
        return false;
    /* First, since the value may lie in the row that the move overwrites. */
    ecs_fill(ecs_value_in(component, to->id, to->count), value, component->size);
    ecs_catalog_move(store, index, to);
    return true;
}

void ecs_component_announce(tw_world *world, tw_entity entity, const ecs_component *component)
{
    ecs_mark(component, ecs_index(entity), ECS_WRITE);
    ecs_notify(world, ECS_ON_SET, entity, component);
}

ECS_INLINE bool put(tw_world *world, tw_entity entity, ecs_component *component, const void *value)
{
    ecs_store *store = world->store;
    uint32_t index = ecs_index(entity);
    void *present = ecs_value(store, index, component);
    if (present) {
        if (value) {
            ecs_copy(present, value, component->size);
            ecs_component_announce(world, entity, component);
        }
        return true;
    }

    if (component->set ? !add_to_set(store, entity, component, value)
                       : !add_to_table(store, index, component, value))
        return ecs_out_of_memory(world);
    ecs_holder_joins(component, index);
    ecs_mark(component, index, ECS_WRITE);
    ecs_notify(world, ECS_ON_ADD, entity, component);
    if (value)
        ecs_notify(world, ECS_ON_SET, entity, component);
    return true;
}

ECS_INLINE bool take_away(tw_world *world, tw_entity entity, ecs_component *component)
{
    ecs_store *store = world->store;
    uint32_t index = ecs_index(entity);
    if (!ecs_value(store, index, component))
        return true;

    ecs_table *to = NULL;
    if (!component->set) {
        to = ecs_catalog_across(store, ecs_catalog_table_of(store, index), component);
        if (!to)
            return ecs_out_of_memory(world);
    }
    ecs_notify(world, ECS_ON_REMOVE, entity, component);
    ecs_holder_leaves(store, component, entity);
    if (to)
        ecs_catalog_move(store, index, to);
    else
        ecs_set_erase(component, index);
    return true;
}

bool ecs_component_put(tw_world *world, tw_entity entity, ecs_component *component,
                       const void *value)
{
    return put(world, entity, component, value);
}

bool ecs_component_remove(tw_world *world, tw_entity entity, ecs_component *component)
{
    return take_away(world, entity, component);
}

/* The component, if both it and the entity are good. */
static inline ecs_component *check(tw_world *world, const char *action, tw_entity entity,
                                   const tw_component *description)
{
    ecs_component *component = ecs_check_component(world, action, description);
    return component && ecs_check_entity(world, action, description->name, entity) ? component
                                                                                   : NULL;
}

/* An id that a lane has claimed has no record yet. */
static inline void *value_of(const tw_world *world, tw_entity entity,
                             const ecs_component *component)
{
    return ecs_alive(world, entity) ? ecs_value(world->store, ecs_index(entity), component) : NULL;
}

bool tw_component_has(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "look for", component);
    return known && value_of(world, entity, known);
}

static ECS_NOINLINE const void *get_with_care(tw_world *world, tw_entity entity,
                                              const tw_component *component)
{
    ecs_component *known = check(world, "get", entity, component);
    if (!known || (world->lane && !ecs_check_lookup(world, known)))
        return NULL;
    *ecs_shortcut(world, component) = known;
    return value_of(world, entity, known);
}

/* The usual case takes few instructions, so that the cache misses of successive lookups overlap.
 * A free index needs no test, since its table has no components. */
const void *tw_component_get(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_store *store = world->store;
    const ecs_component *guess = *ecs_shortcut(world, component);
    if (ECS_LIKELY(guess && guess->description == component &&
                   ecs_index(entity) < store->records.count)) {
        const ecs_record *record = &store->records.items[ecs_index(entity)];
        if (ECS_LIKELY(record->generation == ecs_generation(entity) &&
                       ecs_values_in(guess, record->table)))
            return ecs_value_in(guess, record->table, record->row);
    }
    return get_with_care(world, entity, component);
}

void *tw_component_get_mut(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_component *known = check(world, "change", entity, component);
    if (!known)
        return NULL;
    if (world->lane) {
        ecs_raise(world, "cannot change %s in place in a parallel system: use tw_write or tw_set",
                  component->name);
        return NULL;
    }
    void *value = ecs_value(world->store, ecs_index(entity), known);
    if (value)
        ecs_mark(known, ecs_index(entity), ECS_WRITE | ECS_LOAN);
    return value;
}

bool tw_component_add(tw_world *world, tw_entity entity, const tw_component *component)
{
    ecs_component *known = check(world, "add", entity, component);
    if (!known)
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_ADD, entity, known->number, NULL, 0);
    ecs_enter(world);
    bool done = ecs_component_put(world, entity, known, NULL);
    ecs_leave(world);
    return done;
}

/* A set must not overtake a removal that was asked for before it. */
static bool set_must_wait(const tw_world *world, uint32_t index, const ecs_component *component)
{
    const ecs_store *store = world->store;
    return world->lane || !ecs_value(store, index, component) ||
           (store->any_losing && ecs_watcher_has(store->losing, index));
}

bool tw_component_set(tw_world *world, tw_entity entity, const tw_component *component,
                      const void *value)
{
    ecs_component *known = check(world, "set", entity, component);
    if (!known)
        return false;
    if (!value)
        return ecs_fail(world, "cannot set %s without a value", component->name);
    if (world->depth && set_must_wait(world, ecs_index(entity), known))
        return ecs_defer(world, ECS_SET, entity, known->number, value, known->size);
    ecs_enter(world);
    bool done = put(world, entity, known, value);
    ecs_leave(world);
    return done;
}

static bool defer_removal(tw_world *world, tw_entity entity, const ecs_component *component)
{
    if (!world->lane && value_of(world, entity, component)) {
        ecs_watcher_add(world->store->losing, ecs_index(entity));
        world->store->any_losing = true;
    }
    return ecs_defer(world, ECS_REMOVE, entity, component->number, NULL, 0);
}

bool tw_component_remove(tw_world *world, tw_entity entity, const tw_component *component)
{
    ecs_component *known = check(world, "remove", entity, component);
    if (!known)
        return false;
    if (world->depth)
        return defer_removal(world, entity, known);
    ecs_enter(world);
    bool done = take_away(world, entity, known);
    ecs_leave(world);
    return done;
}

uint32_t tw_component_count(tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "count", component);
    return known ? known->holders : 0;
}

tw_entity tw_component_single(tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "look for", component);
    return known && known->holders == 1 ? ecs_id(world->store, known->holders_xor) : 0;
}

static tw_entity holder_of_singleton(tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "get", component);
    if (!known)
        return 0;
    if (known->holders != 1)
        return ecs_fail(world, "%s is no singleton: %u entities have it", component->name,
                        known->holders);
    return ecs_id(world->store, known->holders_xor);
}

const void *tw_singleton_get(tw_world *world, const tw_component *component)
{
    tw_entity holder = holder_of_singleton(world, component);
    return holder ? tw_component_get(world, holder, component) : NULL;
}

void *tw_singleton_get_mut(tw_world *world, const tw_component *component)
{
    tw_entity holder = holder_of_singleton(world, component);
    return holder ? tw_component_get_mut(world, holder, component) : NULL;
}
