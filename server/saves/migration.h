/* Turns values of a saved layout into those of today's description, matching fields by name. */
#ifndef SERVER_SAVES_MIGRATION_H
#define SERVER_SAVES_MIGRATION_H

#include "server/saves/save.h"

/* Bytes of a saved value, and where they go. They are copied as they are if there are no types. */
typedef struct migration_step {
    const char *owner; /* the name of today's struct */
    tw_field from, to; /* each is one element, with its offset in the whole component */
} migration_step;

typedef ARRAY(migration_step) migration;

/* How well a saved name suits something that is called `name`, and was called the words of `was`:
 * 0 for not at all, and more for today's name than for an earlier one. */
uint32_t migration_match(const char *saved, const char *name, const char *was);

/* Appends to the plan, which the caller frees. False if a field changed to another kind. */
bool migration_plan(migration *plan, const saved_component *saved, const tw_component *current,
                    save_listener listener, error *problem);

/* Writes the same bytes of `to` each time, and leaves the rest. False if a value does not fit. */
bool migration_apply(const migration *plan, const char *from, char *to, error *problem);

#endif
