/* Adds and removes pairs at once, between ecs_enter and ecs_leave. */
#ifndef SERVER_ECS_PAIR_H
#define SERVER_ECS_PAIR_H

#include "server/ecs/relation.h"

bool ecs_pair_add(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target);

/* A target of 0 stands for all. */
bool ecs_pair_remove(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target);

/* For an entity being despawned: despawns its children, and ends the other pairs to it. */
bool ecs_pairs_release_sources(tw_world *world, uint32_t target);

/* Then ends the pairs from it, without moving it to another table. */
void ecs_pairs_release_targets(tw_world *world, uint32_t source);

#endif
