/* Calls the observers of a component or a relation, between ecs_defer_begin and ecs_defer_end. An
 * observer may spawn, which invalidates pointers to records. */
#ifndef SERVER_ECS_OBSERVER_H
#define SERVER_ECS_OBSERVER_H

#include "server/ecs/world.h"

enum ecs_event { ECS_ON_ADD, ECS_ON_SET, ECS_ON_REMOVE };

void ecs_notify_component(tw_world *world, enum ecs_event event, tw_entity entity,
                          const ecs_component *component) ECS_NOINLINE;
void ecs_notify_pair(tw_world *world, enum ecs_event event, const ecs_relation *relation,
                     uint32_t source, uint32_t target);

static inline void ecs_notify(tw_world *world, enum ecs_event event, tw_entity entity,
                              const ecs_component *component)
{
    if (component->observers.count)
        ecs_notify_component(world, event, entity, component);
}

#endif
