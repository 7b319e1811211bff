/* Adds and removes pairs immediately. Call these between ecs_defer_begin and ecs_defer_end. */
#ifndef SERVER_ECS_PAIR_H
#define SERVER_ECS_PAIR_H

#include "server/ecs/relation.h"

bool ecs_pair_add(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target);

/* A target of 0 means every target. */
bool ecs_pair_remove(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target);

/* Removes every pair that has this entity at the given end. */
bool ecs_pairs_remove_all(tw_world *world, ecs_relation *relation, enum ecs_end end,
                          uint32_t index);

/* Removes the pairs of a source that is being despawned, without moving it to another table. */
void ecs_pairs_release_targets(tw_world *world, uint32_t source);

#endif
