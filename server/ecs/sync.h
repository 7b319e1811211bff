/* Applies deferred commands. A public function checks its arguments. It then defers a command, or
 * makes the change between ecs_defer_begin and ecs_defer_end, which defers what observers do. */
#ifndef SERVER_ECS_SYNC_H
#define SERVER_ECS_SYNC_H

#include "server/ecs/commands.h"

/* Applies the commands and empties the buffer, between ecs_defer_begin and ecs_defer_end. */
void ecs_apply_commands(tw_world *world, ecs_commands *commands);

void ecs_sync(tw_world *world) ECS_NOINLINE;

static inline void ecs_defer_begin(tw_world *world)
{
    world->depth++;
}

/* The outermost end is a sync point. */
static inline void ecs_defer_end(tw_world *world)
{
    assert(world->depth > 0 && "every begin has one end");
    if (world->depth == 1 && (world->commands.count || world->storage->old_blocks))
        ecs_sync(world);
    world->depth--;
}

#endif
