/* Tells a reader which values were added or written, in any way, since it last read. The cost is
 * proportional to what was written, and is zero for a component that no change log covers. */
#ifndef SERVER_ECS_CHANGE_LOG_H
#define SERVER_ECS_CHANGE_LOG_H

#include "common/base/working_set.h"

#include <tickwire/ecs.h>

typedef struct ecs_change_log ecs_change_log;

/* `values` is an array of `count`, meaningless for a tag. The visitor may only read the world. */
typedef void ecs_change_log_visit(void *context, uint32_t number, const tw_entity *entities,
                                  const void *values, uint32_t count);

/* Covers the components with these numbers. Existing values count as written. The world owns the
 * change log. NULL, and an error, when memory runs out. */
ecs_change_log *ecs_change_log_open(tw_world *world, const uint32_t *numbers, uint32_t count);

/* Covers only the values that tw_get_mut has returned. A reader that runs during game code may read
 * such a value before the game writes it; this log says what to read again. */
ecs_change_log *ecs_change_log_open_borrowed(tw_world *world, uint32_t number);

/* Visits each written value that still exists, once: by component in the order given, then by
 * rising entity index. */
void ecs_change_log_read(ecs_change_log *changes, ecs_change_log_visit *visit, void *context);

/* Clears the log without reading it. */
void ecs_change_log_skip(ecs_change_log *changes);

/* Adds the memory that reading the log reads. */
void ecs_change_log_list_working_set(const ecs_change_log *changes, working_set *lines);

#endif
