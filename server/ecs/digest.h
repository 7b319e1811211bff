/* Keeps a hash of each component's values and of each relation's pairs, at a cost that follows what
 * was written. Two worlds with equal contents have equal hashes, however they came by them. */
#ifndef SERVER_ECS_DIGEST_H
#define SERVER_ECS_DIGEST_H

#include <tickwire/ecs.h>

typedef struct ecs_digest ecs_digest;

/* Between steps. `skips` names the components whose hashes stay zero. NULL when memory runs out.
 * Close it before the world is destroyed. */
ecs_digest *ecs_digest_open(tw_world *world, bool (*skips)(void *context, uint32_t number),
                            void *context);
void ecs_digest_close(ecs_digest *self);

/* Its parts are the components, then the relations, and last the ids with the random state. */
uint32_t ecs_digest_part_count(const ecs_digest *self);
const char *ecs_digest_part_name(const ecs_digest *self, uint32_t part);

/* Between steps. Stores each part's hash; an empty part has zero. False when memory runs out. */
bool ecs_digest_update(ecs_digest *self, uint32_t *hashes);

#endif
