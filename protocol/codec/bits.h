/* Bit streams, lowest bit first, and the variable-length code that every number here uses. */
#ifndef PROTOCOL_CODEC_BITS_H
#define PROTOCOL_CODEC_BITS_H

#include "common/base/bit_ops.h"
#include "common/base/little_endian.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    BITS_SLACK = 8,   /* bytes that a writer may touch past what it has written */
    BITS_AT_ONCE = 56 /* the most that fit a word beside a partial byte */
};

/* Most of encoding is these few instructions, and a call would double them. */
#ifdef __GNUC__
#define BITS_INLINE static inline __attribute__((always_inline))
#else
#define BITS_INLINE static inline
#endif

/* It checks no bounds. The caller provides the most bytes that can be written, plus BITS_SLACK.
 * Each encoder states its maximum, and asserts that it stays within it. */
typedef struct bit_writer {
    uint8_t *bytes;
    size_t count;     /* bits written */
    uint64_t partial; /* the bits of the unfinished last byte, with zeros above them */
} bit_writer;

/* Past the end it reads zeros and fails, so callers need check only once. */
typedef struct bit_reader {
    const uint8_t *bytes;
    size_t size;
    size_t count; /* bits read */
    bool failed;
} bit_reader;

static inline size_t bits_to_bytes(size_t count)
{
    return (count + 7) / 8;
}

static inline uint64_t bits_low(uint64_t value, unsigned width)
{
    assert(width < 64);
    return value & (((uint64_t)1 << width) - 1);
}

/* To the nearest multiple of 2 to the power of `grain_bits`; halves go up. */
static inline uint64_t bits_round(uint64_t value, unsigned grain_bits)
{
    uint64_t half = ((uint64_t)1 << grain_bits) / 2;
    return (value + half) >> grain_bits << grain_bits;
}

/* The low `width` bits of `value`, up to BITS_AT_ONCE. */
BITS_INLINE void bits_put(bit_writer *writer, uint64_t value, unsigned width)
{
    size_t count = writer->count;
    unsigned used = count % 8;
    assert(width <= BITS_AT_ONCE);
    assert(writer->partial >> used == 0);
    uint64_t word = writer->partial | bits_low(value, width) << used;
    le_store_64(writer->bytes + count / 8, word);
    writer->partial = word >> ((used + width) & ~7U);
    writer->count = count + width;
}

/* Up to 64 bits. */
void bits_put_wide(bit_writer *writer, uint64_t value, unsigned width);
uint64_t bits_get(bit_reader *reader, unsigned width);

void bits_skip(bit_reader *reader, uint64_t count);

/* The number nearest to `near` that has the next `width` bits as its lowest. */
uint64_t bits_get_near(bit_reader *reader, uint64_t near, unsigned width);

/* Appends the first `count` bits of what another writer wrote. */
static inline void bits_append(bit_writer *writer, const uint8_t *bytes, size_t count)
{
    for (; count > BITS_AT_ONCE; count -= BITS_AT_ONCE, bytes += BITS_AT_ONCE / 8)
        bits_put(writer, le_load_64(bytes), BITS_AT_ONCE);
    bits_put(writer, le_load_64(bytes), (unsigned)count);
}

/* The code of a number that is expected to have `order` bits: a zero for each bit that it has
 * beyond those, a one, and then the number, without its leading one if there were any zeros. */

static inline unsigned bits_number_length(uint64_t value, unsigned order)
{
    assert(order < 64);
    unsigned excess = bit_length(value >> order);
    return order + 2 * excess + (excess == 0);
}

/* That code, if it fits BITS_AT_ONCE. The caller must mask off the bits above its length. */
static inline uint64_t bits_number_code(uint64_t value, unsigned order)
{
    return (value << 1 | 1) << bit_length(value >> order);
}

void bits_put_long_number(bit_writer *writer, uint64_t value, unsigned order);

BITS_INLINE void bits_put_number(bit_writer *writer, uint64_t value, unsigned order)
{
    unsigned length = bits_number_length(value, order);
    if (length <= BITS_AT_ONCE)
        bits_put(writer, bits_number_code(value, order), length);
    else
        bits_put_long_number(writer, value, order);
}

uint64_t bits_get_number(bit_reader *reader, unsigned order);

/* One of `count` choices, of which the first are the likeliest: `rank` zeros, and then a one unless
 * it is the last. */
BITS_INLINE void bits_put_rank(bit_writer *writer, unsigned rank, unsigned count)
{
    assert(rank < count);
    bits_put(writer, (uint64_t)1 << rank, rank + (rank + 1 < count));
}

unsigned bits_get_rank(bit_reader *reader, unsigned count);

/* Two's complement to and from 0, -1, 1, -2, ..., so that small differences are small numbers. */
static inline uint64_t bits_zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t bits_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

/* Whether only the zeros that fill the last byte are left. */
bool bits_at_end(const bit_reader *reader);

#endif
