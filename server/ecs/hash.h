/* Hashes described values. */
#ifndef SERVER_ECS_HASH_H
#define SERVER_ECS_HASH_H

#include <tickwire/schema.h>

/* Only described fields count: padding, and what is past the end of a string or a list, may hold
 * anything. */
uint64_t ecs_hash_struct(uint64_t seed, const tw_component *description, const char *data);

#endif
