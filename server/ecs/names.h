/* The names of entities. A world has no table of them until it sets the first. */
#ifndef SERVER_ECS_NAMES_H
#define SERVER_ECS_NAMES_H

#include "server/ecs/world.h"

uint64_t ecs_text_hash(const char *text, size_t length);

/* NULL if it has none. Here and below `names` may be NULL. */
const char *ecs_names_get(const ecs_names *names, uint32_t index);

void ecs_names_forget(ecs_names *names, uint32_t index);
void ecs_names_free(ecs_names *names);

#endif
