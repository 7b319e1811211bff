/* Codes a few differences from a prediction in one shared width. The parts of a vector are mostly
 * of one size, so the width is paid for once, and it adapts to any speed and precision. */
#ifndef PROTOCOL_CODEC_RESIDUALS_H
#define PROTOCOL_CODEC_RESIDUALS_H

#include "protocol/codec/baseline.h"
#include "protocol/codec/bits.h"

enum { RESIDUALS_MAX = 8, RESIDUALS_WIDTH_ORDER = 1 };

/* The zero value is empty. */
typedef struct residuals {
    unsigned count;
    uint64_t all; /* the bitwise or of the codes */
    uint64_t codes[RESIDUALS_MAX];
} residuals;

/* Cheaper than zeroing the whole. */
static inline void residuals_clear(residuals *self)
{
    self->count = 0;
    self->all = 0;
}

/* The difference must be a multiple of the grain. */
static inline void residuals_add(residuals *self, uint64_t difference, unsigned grain_bits)
{
    assert(self->count < RESIDUALS_MAX && bits_low(difference, grain_bits) == 0);
    self->all |= self->codes[self->count++] = bits_zigzag(difference) >> grain_bits;
}

static inline unsigned residuals_width(const residuals *self)
{
    return bit_length(self->all);
}

/* The width to expect of a value that was predicted from the baseline. It grows with the time. */
static inline unsigned residuals_expected_width(const baseline *base)
{
    return 1 + bit_length(base->elapsed < 7 ? base->elapsed : 7);
}

BITS_INLINE void residuals_put(bit_writer *writer, const residuals *self, unsigned expected_width)
{
    unsigned width = residuals_width(self);
    bits_put_number(writer, bits_zigzag((uint64_t)expected_width - width), RESIDUALS_WIDTH_ORDER);
    for (unsigned i = 0; i < self->count; i++) {
        if (width <= BITS_AT_ONCE)
            bits_put(writer, self->codes[i], width);
        else
            bits_put_wide(writer, self->codes[i], width);
    }
}

/* Reads the width. Each difference is then read with residuals_get. */
static inline unsigned residuals_get_width(bit_reader *reader, unsigned expected_width)
{
    uint64_t width = expected_width - bits_unzigzag(bits_get_number(reader, RESIDUALS_WIDTH_ORDER));
    reader->failed |= width > 64;
    return width > 64 ? 0 : (unsigned)width;
}

static inline uint64_t residuals_get(bit_reader *reader, unsigned width, unsigned grain_bits)
{
    return bits_unzigzag(bits_get(reader, width)) << grain_bits;
}

#endif
