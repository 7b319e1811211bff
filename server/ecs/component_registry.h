/* The components that a world was created with, found by description or by name. */
#ifndef SERVER_ECS_COMPONENT_REGISTRY_H
#define SERVER_ECS_COMPONENT_REGISTRY_H

#include "server/ecs/world.h"

/* A tw_part whose component has been looked up. */
typedef struct ecs_part {
    ecs_component *component;
    const void *value;
} ecs_part;

bool ecs_registry_init(ecs_storage *storage, const tw_component *const *descriptions,
                       error *problem);
void ecs_registry_free(ecs_storage *storage);

/* NULL unless it is registered. */
ecs_component *ecs_component_of(const ecs_storage *storage, const tw_component *description);

/* The component whose name is the first `length` bytes of `name`, or NULL. */
ecs_component *ecs_component_named(const ecs_storage *storage, const char *name, size_t length);

/* Descriptions tend to be adjacent in memory, so their addresses need no hashing. Dividing by a
 * power of two is a shift. */
static inline ecs_component **ecs_cache_slot(tw_world *world, const tw_component *description)
{
    _Static_assert(sizeof *description >= 64, "neighbours have different slots");
    return &world->component_cache[(uintptr_t)description / 64 % ECS_CACHED_COMPONENTS];
}

ecs_component *ecs_check_registry(tw_world *world, const char *action,
                                  const tw_component *description) ECS_NOINLINE;

/* NULL and an error, "cannot `action` ...", unless it is registered. */
static inline ecs_component *ecs_check_component(tw_world *world, const char *action,
                                                 const tw_component *description)
{
    ecs_component *cached = *ecs_cache_slot(world, description);
    if (ECS_LIKELY(cached && cached->description == description))
        return cached;
    return ecs_check_registry(world, action, description);
}

#endif
