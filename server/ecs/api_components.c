/* The public functions that read and change the components of one entity. */
#include "server/ecs/component.h"
#include "server/ecs/ids.h"
#include "server/ecs/query.h"
#include "server/ecs/sync.h"

/* The component if it is registered and the entity is alive. Otherwise NULL and an error. */
static inline ecs_component *check(tw_world *world, const char *action, tw_entity entity,
                                   const tw_component *description)
{
    ecs_component *component = ecs_check_component(world, action, description);
    return component && ecs_check_entity(world, action, description->name, entity) ? component
                                                                                   : NULL;
}

/* An id that a parallel job has claimed has no record yet. */
static inline void *value_of(const tw_world *world, tw_entity entity,
                             const ecs_component *component)
{
    return ecs_alive(world, entity) ? ecs_value(world->storage, ecs_index(entity), component)
                                    : NULL;
}

bool tw_component_has(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "look for", component);
    return known && value_of(world, entity, known);
}

static ECS_NOINLINE const void *get_uncached(tw_world *world, tw_entity entity,
                                             const tw_component *component)
{
    ecs_component *known = check(world, "get", entity, component);
    if (!known || (world->job && !ecs_check_lookup(world, known)))
        return NULL;
    *ecs_cache_slot(world, component) = known;
    return value_of(world, entity, known);
}

/* The usual case takes few instructions, so that the cache misses of successive lookups overlap.
 * A free index needs no test, since its table has no components. */
const void *tw_component_get(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_storage *storage = world->storage;
    const ecs_component *cached = *ecs_cache_slot(world, component);
    if (ECS_LIKELY(cached && cached->description == component &&
                   ecs_index(entity) < storage->records.count)) {
        const ecs_record *record = &storage->records.items[ecs_index(entity)];
        if (ECS_LIKELY(record->generation == ecs_generation(entity) &&
                       ecs_values_in(cached, record->table)))
            return ecs_value_in(cached, record->table, record->row);
    }
    return get_uncached(world, entity, component);
}

void *tw_component_get_mut(tw_world *world, tw_entity entity, const tw_component *component)
{
    const ecs_component *known = check(world, "change", entity, component);
    if (!known)
        return NULL;
    if (world->job) {
        ecs_raise(world, "cannot change %s in place in a parallel system: use tw_write or tw_set",
                  component->name);
        return NULL;
    }
    void *value = ecs_value(world->storage, ecs_index(entity), known);
    if (value)
        ecs_mark(known, ecs_index(entity), ECS_WRITE | ECS_BORROW);
    return value;
}

bool tw_component_add(tw_world *world, tw_entity entity, const tw_component *component)
{
    ecs_component *known = check(world, "add", entity, component);
    if (!known)
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_ADD, entity, known->number, NULL, 0);
    ecs_defer_begin(world);
    bool done = ecs_component_put(world, entity, known, NULL);
    ecs_defer_end(world);
    return done;
}

/* A set is deferred if it adds the component, or if a deferred removal must come first. */
static bool set_must_wait(const tw_world *world, uint32_t index, const ecs_component *component)
{
    const ecs_storage *storage = world->storage;
    return world->job || !ecs_value(storage, index, component) ||
           (storage->any_removing && ecs_dirty_has(storage->removing, index));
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
    ecs_defer_begin(world);
    bool done = ecs_component_put(world, entity, known, value);
    ecs_defer_end(world);
    return done;
}

static bool defer_removal(tw_world *world, tw_entity entity, const ecs_component *component)
{
    if (!world->job && value_of(world, entity, component)) {
        ecs_dirty_add(world->storage->removing, ecs_index(entity));
        world->storage->any_removing = true;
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
    ecs_defer_begin(world);
    bool done = ecs_component_remove(world, entity, known);
    ecs_defer_end(world);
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
    return known && known->holders == 1 ? ecs_id(world->storage, known->holders_xor) : 0;
}

static tw_entity holder_of_singleton(tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_check_component(world, "get", component);
    if (known && known->holders != 1)
        return ecs_fail(world, "%s is no singleton: %u entities have it", component->name,
                        known->holders);
    return known ? ecs_id(world->storage, known->holders_xor) : 0;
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
