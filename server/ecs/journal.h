/* Tells a reader which values were added or written, by any route, since it last read. The cost
 * follows what was written, and a component that no journal covers pays nothing. */
#ifndef SERVER_ECS_JOURNAL_H
#define SERVER_ECS_JOURNAL_H

#include <tickwire/ecs.h>

typedef struct ecs_journal ecs_journal;

/* `values` is an array of `count`, meaningless for a tag. The visitor may only read the world. */
typedef void ecs_journal_visit(void *context, uint32_t number, const tw_entity *entities,
                               const void *values, uint32_t count);

/* Covers the components with these numbers; what is there already counts as written. The world
 * owns the journal. NULL, and an error, when memory runs out. */
ecs_journal *ecs_journal_open(tw_world *world, const uint32_t *numbers, uint32_t count);

/* Covers only what tw_get_mut has lent out. A reader that runs in the midst of game code may come
 * before the write through such a pointer, and learns here what to read again. */
ecs_journal *ecs_journal_open_loans(tw_world *world, uint32_t number);

/* Visits each written value that still exists, once: by component in the order given, then by
 * rising entity index. */
void ecs_journal_read(ecs_journal *journal, ecs_journal_visit *visit, void *context);

/* Forgets what was written, unread. */
void ecs_journal_skip(ecs_journal *journal);

#endif
