/* Tells a reader which values were added or written, by any route, since it last read. The cost
 * follows what was written, and a component that no journal covers pays nothing. */
#ifndef SERVER_ECS_CHANGE_LOG_H
#define SERVER_ECS_CHANGE_LOG_H

#include <tickwire/ecs.h>

typedef struct ecs_change_log ecs_change_log;

/* `values` is an array of `count`, meaningless for a tag. The visitor may only read the world. */
typedef void ecs_change_log_visit(void *context, uint32_t number, const tw_entity *entities,
                                  const void *values, uint32_t count);

/* Covers the components with these numbers; what is there already counts as written. The world
 * owns the journal. NULL, and an error, when memory runs out. */
ecs_change_log *ecs_change_log_open(tw_world *world, const uint32_t *numbers, uint32_t count);

/* Covers only what tw_get_mut has lent out. A reader that runs in the midst of game code may come
 * before the write through such a pointer, and learns here what to read again. */
ecs_change_log *ecs_change_log_open_borrowed(tw_world *world, uint32_t number);

/* Visits each written value that still exists, once: by component in the order given, then by
 * rising entity index. */
void ecs_change_log_read(ecs_change_log *journal, ecs_change_log_visit *visit, void *context);

/* Forgets what was written, unread. */
void ecs_change_log_skip(ecs_change_log *journal);

#endif
