/* Spawns and despawns at once, between ecs_enter and ecs_leave. */
#ifndef SERVER_ECS_ENTITY_H
#define SERVER_ECS_ENTITY_H

#include "server/ecs/registry.h"

/* Gives a pending entity its parts, or when memory runs out ends it. */
void ecs_spawn_pending(tw_world *world, tw_entity entity, const ecs_part *parts, uint32_t count);

bool ecs_despawn(tw_world *world, tw_entity entity);
void ecs_despawn_pending(ecs_store *store, uint32_t index);

#endif
