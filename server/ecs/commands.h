/* Records structural changes in a command buffer, which sync.h applies at the next sync point. */
#ifndef SERVER_ECS_COMMANDS_H
#define SERVER_ECS_COMMANDS_H

#include "server/ecs/component_registry.h"

enum ecs_command_kind {
    ECS_SPAWN,
    ECS_DESPAWN,
    ECS_ADD,
    ECS_SET,
    ECS_REMOVE,
    ECS_PAIR_ADD,
    ECS_PAIR_REMOVE
};

/* A buffer is a sequence of these, each followed by its payload. A spawn's `number` counts the
 * ECS_ADD and ECS_SET commands after it, which are its parts. */
typedef struct ecs_command {
    tw_entity entity;
    uint16_t kind, number;
    uint32_t size; /* of the payload */
} ecs_command;

static inline size_t ecs_command_words(uint32_t payload_size)
{
    return (sizeof(ecs_command) + payload_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* `number` is the component's or the relation's; `payload` is the value or the target. */
bool ecs_defer(tw_world *world, enum ecs_command_kind kind, tw_entity entity, uint32_t number,
               const void *payload, uint32_t size);

/* The new entity, or 0. */
tw_entity ecs_defer_spawn(tw_world *world, const ecs_part *parts, uint32_t count);

#endif
