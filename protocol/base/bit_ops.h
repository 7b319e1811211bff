/* Counting the bits of a word. */
#ifndef PROTOCOL_BASE_BIT_OPS_H
#define PROTOCOL_BASE_BIT_OPS_H

#include <stdint.h>

/* The bits needed to write `value`: none for zero. */
static inline unsigned bit_length(uint64_t value)
{
#ifdef __GNUC__
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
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
    return bit_length(value & (0 - value)) - 1;
}

#endif
