#include "server/ecs/observer.h"

#include "protocol/schema/description.h"
#include "server/ecs/component_registry.h"
#include "server/ecs/order.h"
#include "server/ecs/relation.h"

#include <stdatomic.h>

static void call_all(const ecs_observers *observers, uint32_t host_observers, const char *name,
                     enum ecs_event event, tw_notice *notice)
{
    ecs_storage *storage = notice->world->storage;
    const char *outer = atomic_load_explicit(&storage->observed, memory_order_relaxed);
    atomic_store_explicit(&storage->observed, name, memory_order_release);
    storage->observer_depth++;
    uint32_t count = storage->is_silenced ? host_observers : observers->count;
    for (uint32_t i = 0; i < count; i++) {
        const tw_observer *observer = &observers->items[i];
        void (*const handlers[])(const tw_notice *) = {
            [ECS_ON_ADD] = observer->on_add,
            [ECS_ON_SET] = observer->on_set,
            [ECS_ON_REMOVE] = observer->on_remove,
        };
        notice->context = observer->context;
        if (handlers[event])
            handlers[event](notice);
    }
    storage->observer_depth--;
    atomic_store_explicit(&storage->observed, outer, memory_order_release);
}

void ecs_notify_component(tw_world *world, enum ecs_event event, tw_entity entity,
                          const ecs_component *component)
{
    tw_notice notice = {
        .world = world,
        .entity = entity,
        .component = component->description,
        .value = ecs_value(world->storage, ecs_index(entity), component),
    };
    if (world->storage->observer_depth < TW_MAX_DEPTH)
        call_all(&component->observers, component->host_observers, component->description->name,
                 event, &notice);
    else
        ecs_raise(world, "observers of %s set each other off more than %d deep",
                  component->description->name, TW_MAX_DEPTH);
}

void ecs_notify_pair(tw_world *world, enum ecs_event event, const ecs_relation *relation,
                     uint32_t source, uint32_t target)
{
    if (!relation->observers.count)
        return;
    tw_notice notice = {
        .world = world,
        .entity = ecs_id(world->storage, source),
        .target = ecs_id(world->storage, target),
    };
    call_all(&relation->observers, relation->host_observers, relation->description->name, event,
             &notice);
}

bool tw_observer_add_sized(tw_world *world, const tw_observer *observer, size_t observer_size)
{
    tw_observer current;
    if (!description_upgrade(&current, sizeof current, observer, observer_size))
        return ecs_fail(world, "an observer " DESCRIPTION_IS_TOO_NEW);
    if (!ecs_check_outside(world, "add an observer"))
        return false;
    if (current.relation && (current.component || current.on_set))
        return ecs_fail(world, "an observer of a relation takes no .component and no .on_set");
    if (current.relation) {
        ecs_relation *relation = ecs_check_relation(world, "observe", current.relation);
        return relation && (array_push(&relation->observers, current) || ecs_out_of_memory(world));
    }
    ecs_component *component = ecs_check_component(world, "observe", current.component);
    return component && (array_push(&component->observers, current) || ecs_out_of_memory(world));
}

void ecs_observers_mark(tw_world *world)
{
    ecs_storage *storage = world->storage;
    for (uint32_t i = 0; i < storage->component_count; i++)
        storage->components[i].host_observers = storage->components[i].observers.count;
    for (uint32_t i = 0; i < storage->relation_count; i++)
        storage->relations[i].host_observers = storage->relations[i].observers.count;
}

void ecs_observers_silence(tw_world *world, bool is_silenced)
{
    world->storage->is_silenced = is_silenced;
}
