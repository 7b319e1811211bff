/* Converts values from a saved layout to the current description, matching fields by name. */
#ifndef SERVER_SAVES_MIGRATION_H
#define SERVER_SAVES_MIGRATION_H

#include "server/saves/save.h"

/* Converts one element. If `to.type` is zero, it copies `to.size` bytes unchanged instead. */
typedef struct migration_step {
    const char *owner; /* the name of the current struct */
    tw_field from, to; /* each is one element, with its offset in the whole component */
} migration_step;

typedef ARRAY(migration_step) migration;

/* Scores a saved name: 2 if it is `name`, 1 if it is one of the words of `was`, and otherwise 0. */
uint32_t migration_match(const char *saved, const char *name, const char *was);

/* Appends to the plan, which the caller frees. False if a field changed to another kind. */
bool migration_plan(migration *plan, const saved_component *saved, const tw_component *current,
                    save_listener listener, error *problem);

/* Writes the same bytes of `to` each time, and leaves the rest. False if a value does not fit. */
bool migration_apply(const migration *plan, const char *from, char *to, error *problem);

#endif
