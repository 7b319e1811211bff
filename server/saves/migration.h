/* Converts values from a saved layout to the current description, matching fields by name. */
#ifndef SERVER_SAVES_MIGRATION_H
#define SERVER_SAVES_MIGRATION_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <tickwire/schema.h>

/* Converts one element. If the types are zero, it copies `to.size` bytes unchanged instead.
 *
 * If either field is a list, the step is for all of it. The steps that follow it are then for one
 * element, and have their offsets in that. */
typedef struct migration_step {
    const char *owner; /* the name of the current struct */
    tw_field from, to; /* with their offsets in the whole component */
    bool is_list;
    bool count_is_saved;    /* for a list: it is a saved list, not an array beside an integer */
    uint32_t element_steps; /* for a list */
} migration_step;

typedef ARRAY(migration_step) migration;

/* Whether every field is where it was, so that the struct can be copied whole. */
bool migration_is_unchanged(const tw_component *saved, const tw_component *current);

/* A run of bytes that no field of a saved layout describes, maybe empty: one after each field,
 * one after each count, and one at the start. */
uint32_t migration_gap_count(const tw_component *saved);
tw_field migration_gap(const tw_component *saved, uint32_t index);

typedef enum migration_mode {
    MIGRATION_FILL,  /* into a zeroed struct, so whatever is unchanged is copied in one step */
    MIGRATION_MERGE, /* into a struct that has values, so each element is a step */
} migration_mode;

/* Appends to the plan, which the caller frees. False when memory runs out. */
bool migration_plan(migration *plan, const tw_component *saved, const tw_component *current,
                    migration_mode mode);

/* One entity's structs. All but `to` have the saved layout. */
typedef struct migration_row {
    const char *from;
    char *to;
    char *left;       /* starts as a copy of `from`; a value that moves is zeroed here; optional */
    char *superseded; /* for a merge: a value moves here if its place in `to` is not zero */
} migration_row;

/* Moves every value that fits. Returns the first step whose value does not, or NULL. */
const migration_step *migration_apply(const migration *plan, migration_row row);

/* Makes what is left of a saved struct ready to be retained. A retained list starts with the
 * elements that wait for a place, which its count counts. After them comes what is left of the
 * elements that have a place, in the order of those. */
void migration_settle(const tw_component *saved, const char *from, char *left);

/* Says why the step's value does not fit. Always false. */
bool migration_explain(const migration_step *step, error *problem);

#endif
