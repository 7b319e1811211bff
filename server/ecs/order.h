/* What a save leaves out although it decides the future: the order of the free ids, of the tables
 * and of their rows, and what each TW_CHANGED query has yet to see. All of it is between steps. */
#ifndef SERVER_ECS_ORDER_H
#define SERVER_ECS_ORDER_H

#include "common/base/bytes.h"

#include <tickwire/ecs.h>

void ecs_order_write(const tw_world *world, byte_writer *writer);

/* For a world with the same contents. Components and systems are matched by name, and what the
 * world lacks is skipped. False when memory runs out; malformed bytes fail the reader. */
bool ecs_order_read(tw_world *world, byte_reader *reader);

/* Despawns every entity and forgets the ids, so that the world can be restored again. */
bool ecs_clear(tw_world *world);

/* The observers that exist at the mark are the host's. While silenced, no other is called. */
void ecs_observers_mark(tw_world *world);
void ecs_observers_silence(tw_world *world, bool is_silenced);

#endif
