/* The adaptive coding of numbers that have a precision. Changed leaves of one kind and precision,
 * such as x, y and z, are coded together as a vector. Any words can be coded; the shapes that the
 * server's fitter makes are the cheap ones. */
#ifndef PROTOCOL_CODEC_VECTOR_CODE_H
#define PROTOCOL_CODEC_VECTOR_CODE_H

#include "protocol/codec/leaf.h"
#include "protocol/codec/residuals.h"

typedef struct leaf_vector {
    unsigned count;
    const leaf *leaves[RESIDUALS_MAX];
} leaf_vector;

static inline bool vector_takes(const leaf *self)
{
    return self->kind == LEAF_QUANTISED || self->kind == LEAF_TRAJECTORY;
}

static inline bool vector_continues(const leaf *first, const leaf *next)
{
    return next->kind == first->kind && next->range.real.step == first->range.real.step;
}

void vector_encode(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                   const baseline *base);
void vector_decode(bit_reader *reader, const leaf_vector *self, uint64_t *block,
                   const baseline *base);

#endif
