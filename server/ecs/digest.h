/* Keeps a hash of each component's values and of each relation's pairs, at a cost that follows what
 * was written. Two worlds with equal contents have equal hashes, however they came by them.
 *
 * Journals hold these hashes, so they cannot change. tests/replay/format_test.c pins them. */
#ifndef SERVER_ECS_DIGEST_H
#define SERVER_ECS_DIGEST_H

#include <tickwire/ecs.h>

typedef struct ecs_digest ecs_digest;

/* Between steps. `skips` names the components whose hashes stay zero. NULL when memory runs out.
 * Close it before the world is destroyed. */
ecs_digest *ecs_digest_open(tw_world *world, bool (*skips)(void *context, uint32_t number),
                            void *context);
void ecs_digest_close(ecs_digest *self);

/* Between steps. Stores a hash for each component, then for each relation, and last one of the ids
 * with the random state. An empty component or relation has zero. False when memory runs out. */
bool ecs_digest_update(ecs_digest *self, uint32_t *hashes);

#endif
