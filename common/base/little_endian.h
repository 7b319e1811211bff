/* Loads and stores little-endian numbers at any alignment. The functions have no loops, so that
 * compilers reduce each to a single instruction. */
#ifndef COMMON_BASE_LITTLE_ENDIAN_H
#define COMMON_BASE_LITTLE_ENDIAN_H

#include <stdint.h>

static inline uint32_t le_load_32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t le_load_64(const uint8_t *at)
{
    return le_load_32(at) | (uint64_t)le_load_32(at + 4) << 32;
}

static inline void le_store_32(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value, at[1] = (uint8_t)(value >> 8);
    at[2] = (uint8_t)(value >> 16), at[3] = (uint8_t)(value >> 24);
}

static inline void le_store_64(uint8_t *at, uint64_t value)
{
    le_store_32(at, (uint32_t)value);
    le_store_32(at + 4, (uint32_t)(value >> 32));
}

#endif
