/* A leaf is one value of a component, at any depth of nesting. This file models what a client sees
 * of a leaf, as the manual describes it and without using the codec. Each `data` is the whole
 * struct. */
#ifndef TESTS_SIMULATION_MODEL_LEAF_H
#define TESTS_SIMULATION_MODEL_LEAF_H

#include <tickwire/schema.h>

typedef struct model_leaf {
    const tw_field *field;
    uint32_t offset, size;
    uint32_t sync; /* the narrowest of its own and its enclosing fields' */

    /* For an element of a list: the leaf of the count, which comes earlier, and its own index. */
    uint32_t count_distance, index;
} model_leaf;

static inline bool model_leaf_is_real(const model_leaf *self)
{
    return self->field->type == TW_F32 || self->field->type == TW_F64;
}

double model_leaf_real(const model_leaf *self, const void *data);
void model_leaf_set_real(const model_leaf *self, void *data, double value);

/* False if it is past the end of a list. The counts in `data` are sanitised. */
bool model_leaf_is_used(const model_leaf *self, const void *data);

/* Sets a random value, often an extreme one. With `may_be_bad` it is sometimes not allowed. */
void model_leaf_draw(const model_leaf *self, uint64_t *rng, bool may_be_bad, void *data);

/* Copies the value as clients should receive it, but without quantising it. */
void model_leaf_sanitise(const model_leaf *self, const void *given, void *expected);

/* How far apart two values are, in units of the error that is allowed. */
double model_leaf_distance(const model_leaf *self, const void *data, const void *other);

bool model_leaf_is_zero(const model_leaf *self, const void *data);

#endif
