/* Counting the bits of a word. */
#ifndef COMMON_BASE_BIT_OPS_H
#define COMMON_BASE_BIT_OPS_H

#include <stdint.h>

/* The bits needed to write `value`: none for zero. */
static inline unsigned bit_length(uint64_t value)
{
#ifdef __GNUC__
    /* Avoids a branch, which would often be mispredicted. */
    return 64 - (unsigned)__builtin_clzll(value | 1) - (value == 0);
#else
    unsigned length = 0;
    for (; value; value >>= 1)
        length++;
    return length;
#endif
}

/* The position of the lowest set bit. `value` is not zero. */
static inline unsigned bit_lowest(uint64_t value)
{
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(value);
#else
    return bit_length(value & (0 - value)) - 1;
#endif
}

/* How many bits are set. */
static inline unsigned bit_count_byte(uint8_t value)
{
    const uint64_t by_nibble = 0x4332322132212110U;
    return (by_nibble >> 4 * (value & 15) & 15) + (by_nibble >> 4 * (value >> 4) & 15);
}

/* Bit N of the result is set if byte N of `bytes` has any bit of `mask`, which is below 128. */
static inline unsigned bit_for_each_byte(uint64_t bytes, uint8_t mask)
{
    const uint64_t each = 0x0101010101010101U;
    uint64_t found = ((bytes & each * mask) + each * 0x7f) >> 7 & each;
    return (unsigned)(found * 0x0102040810204080U >> 56);
}

#endif
