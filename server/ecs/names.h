/* The names of entities, by entity index and by text. */
#ifndef SERVER_ECS_NAMES_H
#define SERVER_ECS_NAMES_H

#include "server/ecs/world.h"

uint64_t ecs_text_hash(const char *text, size_t length);

/* NULL if the entity has no name. */
const char *ecs_names_get(const ecs_names *names, uint32_t index);

void ecs_names_remove(ecs_names *names, uint32_t index);

#endif
