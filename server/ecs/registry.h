/* The components of a world, and the checks that every public function makes of its arguments. */
#ifndef SERVER_ECS_REGISTRY_H
#define SERVER_ECS_REGISTRY_H

#include "server/ecs/world.h"

/* A tw_part whose component has been looked up. */
typedef struct ecs_part {
    ecs_component *component;
    const void *value;
} ecs_part;

bool ecs_registry_init(ecs_store *store, const tw_component *const *descriptions, error *problem);
void ecs_registry_free(ecs_store *store);

/* NULL unless it is registered. */
ecs_component *ecs_component_of(const ecs_store *store, const tw_component *description);

/* The component whose name is the first `length` bytes of `name`, or NULL. */
ecs_component *ecs_component_named(const ecs_store *store, const char *name, size_t length);

/* Descriptions tend to lie side by side, so their addresses need no mixing. */
static inline ecs_component **ecs_shortcut(tw_world *world, const tw_component *description)
{
    return &world->shortcuts[(uintptr_t)description / sizeof *description % ECS_SHORTCUTS];
}

ecs_component *ecs_check_registry(tw_world *world, const char *action,
                                  const tw_component *description) ECS_NOINLINE;

/* NULL and an error, "cannot `action` ...", unless it is registered. */
static inline ecs_component *ecs_check_component(tw_world *world, const char *action,
                                                 const tw_component *description)
{
    ecs_component *guess = *ecs_shortcut(world, description);
    if (ECS_LIKELY(guess && guess->description == description))
        return guess;
    return ecs_check_registry(world, action, description);
}

/* For an entity without a record: true if this parallel job has just spawned it, else an error. */
bool ecs_check_unrecorded(tw_world *world, const char *action, const char *subject,
                          tw_entity entity) __attribute__((cold));

/* `action` and `subject` complete the error "cannot ...". */
static inline bool ecs_check_entity(tw_world *world, const char *action, const char *subject,
                                    tw_entity entity)
{
    return ecs_alive(world, entity) || ecs_check_unrecorded(world, action, subject, entity);
}

/* For what cannot wait for a sync point. */
static inline bool ecs_check_outside(tw_world *world, const char *action)
{
    return !world->depth ||
           ecs_fail(world, "cannot %s within a system, a query or an observer", action);
}

#endif
