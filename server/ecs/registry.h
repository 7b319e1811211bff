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

/* Where the description is registered, or else the empty slot where it would be. */
static inline ecs_registration *ecs_registration_of(const ecs_store *store,
                                                    const tw_component *description)
{
    uint32_t at = (uint32_t)((uint64_t)(uintptr_t)description * 0x9e3779b97f4a7c15U >> 40);
    for (;; at++) {
        ecs_registration *slot = &store->registry[at & store->registry_mask];
        if (__builtin_expect(slot->description == description, 1) || !slot->description)
            return slot;
    }
}

/* The component whose name is the first `length` bytes of `name`, or NULL. */
ecs_component *ecs_component_named(const ecs_store *store, const char *name, size_t length);

/* `action` completes the error "cannot ...". */
void ecs_raise_unknown(tw_world *world, const char *action, const tw_component *description)
    __attribute__((cold));

static inline ecs_component *ecs_check_component(tw_world *world, const char *action,
                                                 const tw_component *description)
{
    ecs_component *component = ecs_registration_of(world->store, description)->component;
    if (!component)
        ecs_raise_unknown(world, action, description);
    return component;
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
