/* Random components: every type, option and audience, in arrays and nested structs. */
#ifndef TESTS_SIMULATION_SCHEMA_H
#define TESTS_SIMULATION_SCHEMA_H

#include "common/base/array.h"
#include "tests/simulation/model_leaf.h"

enum { MAX_COMPONENTS = 8, MAX_FIELDS = 10 };

/* One component. */
typedef struct model_component {
    const tw_component *description;
    ARRAY(model_leaf) leaves;
    bool has_linear;
    bool is_large; /* it may not fit a packet */
} model_component;

typedef struct random_schema {
    model_component components[MAX_COMPONENTS];
    uint32_t count;
    const model_component *position; /* one of `components`, or NULL */
    bool has_large;
    const tw_component *all[MAX_COMPONENTS + 1], *synced[MAX_COMPONENTS + 1]; /* ended by NULL */
    ARRAY(struct described *) structs;
} random_schema;

void random_schema_draw(random_schema *self, uint64_t *rng);
void random_schema_free(random_schema *self);

static inline bool reaches(uint32_t sync, bool owner)
{
    return sync == TW_SYNC_ALL || (sync == TW_SYNC_OWNER && owner);
}

#endif
