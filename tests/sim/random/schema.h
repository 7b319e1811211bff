/* Random components: every type, option and audience, in arrays and nested structs. */
#ifndef TESTS_SIM_RANDOM_SCHEMA_H
#define TESTS_SIM_RANDOM_SCHEMA_H

#include "common/base/array.h"
#include "tests/sim/random/atom.h"

enum { MAX_KINDS = 8, MAX_FIELDS = 10 };

/* One component. */
typedef struct kind {
    const tw_component *description;
    ARRAY(atom) atoms;
    bool has_linear;
    bool is_large; /* it may not fit a packet */
} kind;

typedef struct random_schema {
    kind kinds[MAX_KINDS];
    uint32_t count;
    const kind *position; /* one of them, or NULL */
    bool has_large;
    const tw_component *all[MAX_KINDS + 1], *synced[MAX_KINDS + 1]; /* ended by NULL */
    ARRAY(struct described *) structs;
} random_schema;

void random_schema_draw(random_schema *self, uint64_t *dice);
void random_schema_free(random_schema *self);

static inline bool reaches(uint32_t sync, bool owner)
{
    return sync == TW_SYNC_ALL || (sync == TW_SYNC_OWNER && owner);
}

#endif
