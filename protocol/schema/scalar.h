/* Converts a scalar (an element of any type but TW_STRUCT) between its bytes in a struct, a 64-bit
 * word and a tw_value. Bytes are copied with memcpy, because a struct may be packed. */
#ifndef PROTOCOL_SCHEMA_SCALAR_H
#define PROTOCOL_SCHEMA_SCALAR_H

#include <tickwire/schema.h>

#include <string.h>

typedef union scalar_bytes {
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} scalar_bytes;

static inline bool scalar_is_signed(uint32_t type)
{
    return type >= TW_I8 && type <= TW_I64;
}

static inline bool scalar_is_integer(uint32_t type)
{
    return type >= TW_I8 && type <= TW_U64;
}

static inline bool scalar_is_real(uint32_t type)
{
    return type == TW_F32 || type == TW_F64;
}

/* The word of a bool or integer of 1, 2, 4 or 8 bytes. A signed integer is sign-extended. */
static inline uint64_t scalar_load(const void *at, uint32_t type, uint32_t size)
{
    scalar_bytes raw;
    uint64_t word = size == 1   ? *(const uint8_t *)at
                    : size == 2 ? (memcpy(&raw, at, 2), raw.u16)
                    : size == 4 ? (memcpy(&raw, at, 4), raw.u32)
                                : (memcpy(&raw, at, 8), raw.u64);
    uint64_t sign = scalar_is_signed(type) ? (uint64_t)1 << (8 * size - 1) : 0;
    return (word ^ sign) - sign;
}

static inline double scalar_load_real(const void *at, uint32_t type)
{
    scalar_bytes raw;
    return type == TW_F32 ? (memcpy(&raw, at, 4), raw.f32) : (memcpy(&raw, at, 8), raw.f64);
}

static inline void scalar_store(void *at, uint32_t size, uint64_t word)
{
    if (size == 1)
        *(uint8_t *)at = (uint8_t)word;
    else if (size == 2)
        memcpy(at, &(uint16_t){ (uint16_t)word }, 2);
    else if (size == 4)
        memcpy(at, &(uint32_t){ (uint32_t)word }, 4);
    else
        memcpy(at, &word, 8);
}

/* The word of a float or double is its IEEE 754 bits. The type must be able to hold `value`. */
static inline uint64_t scalar_word_of_real(uint32_t type, double value)
{
    return type == TW_F32 ? (scalar_bytes){ .f32 = (float)value }.u32
                          : (scalar_bytes){ .f64 = value }.u64;
}

static inline double scalar_real_of_word(uint32_t type, uint64_t word)
{
    return type == TW_F32 ? (scalar_bytes){ .u32 = (uint32_t)word }.f32
                          : (scalar_bytes){ .u64 = word }.f64;
}

/* False unless the value is a number. */
bool scalar_to_double(const tw_value *value, double *number);

/* As tw_field_get and tw_field_set, for the element at `element->offset` in `data`. */
bool scalar_get(const tw_field *element, const void *data, tw_value *value);
bool scalar_set(const tw_field *element, void *data, const tw_value *value);

/* Whether values of one type may be converted to the other: bools and numbers are one kind. */
static inline bool scalar_is_same_kind(uint32_t from, uint32_t to)
{
    return from == to || (from <= TW_F64 && to <= TW_F64);
}

/* Copies an element to one of the same kind in another version of its struct. False, with `target`
 * unchanged, if the value does not fit. A number that becomes a float is rounded, and fits. */
bool scalar_convert(const tw_field *from, const void *source, const tw_field *to, void *target);

/* Whether all the bytes are zero. */
static inline bool scalar_is_zero(const void *bytes, size_t size)
{
    const char *first = bytes;
    return !size || (!first[0] && memcmp(first, first + 1, size - 1) == 0);
}

#endif
