/* Structural changes that wait for a sync point. Each public function checks its arguments and
 * then either defers a command or, between ecs_enter and ecs_leave, makes the change. */
#ifndef SERVER_ECS_COMMANDS_H
#define SERVER_ECS_COMMANDS_H

#include "server/ecs/registry.h"

enum ecs_command_kind {
    ECS_SPAWN,
    ECS_DESPAWN,
    ECS_ADD,
    ECS_SET,
    ECS_REMOVE,
    ECS_PAIR_ADD,
    ECS_PAIR_REMOVE
};

/* `number` is the component's or the relation's; `payload` is the value or the target. */
bool ecs_defer(tw_world *world, enum ecs_command_kind kind, tw_entity entity, uint32_t number,
               const void *payload, uint32_t size);

/* The new entity, or 0. */
tw_entity ecs_defer_spawn(tw_world *world, const ecs_part *parts, uint32_t count);

/* Carries out the commands and empties the buffer, between ecs_enter and ecs_leave. */
void ecs_replay(tw_world *world, ecs_commands *commands);

void ecs_sync(tw_world *world) ECS_NOINLINE;

static inline void ecs_enter(tw_world *world)
{
    world->depth++;
}

/* Leaving the outermost is a sync point. */
static inline void ecs_leave(tw_world *world)
{
    if (world->depth == 1 && (world->commands.count || world->store->retired))
        ecs_sync(world);
    world->depth--;
}

#endif
