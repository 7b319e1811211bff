/* A leaf is one value of a struct: a plain field, or one element of an array, however nested.
 * These functions convert that value to and from the 64-bit words that are replicated. */
#ifndef PROTOCOL_CODEC_LEAF_H
#define PROTOCOL_CODEC_LEAF_H

#include "protocol/schema/scalar.h"

#include <math.h>

#define LEAF_TURN 6.283185307179586

/* A trajectory is two words, a value and a rate per tick, in 256ths of a step. A coarse rate is
 * in whole eighths of a step, and is cheaper to send. */
enum {
    TRAJECTORY_VALUE,
    TRAJECTORY_RATE,
    TRAJECTORY_STEP_BITS = 8,
    TRAJECTORY_COARSE_BITS = 5,
};

typedef enum leaf_kind {
    LEAF_INTEGER,    /* bools too */
    LEAF_ENTITY,     /* its id */
    LEAF_EXACT,      /* the bits of a float or a double */
    LEAF_QUANTISED,  /* a count of steps */
    LEAF_TRAJECTORY, /* two words */
    LEAF_QUAT,       /* which component is largest, and the other three in steps */
    LEAF_EXACT_QUAT, /* two words of two floats */
    LEAF_STRING,     /* eight bytes a word, padded with zeros */
} leaf_kind;

/* How a client's struct differs from the server's at a leaf; see conversion.h. */
typedef enum leaf_held {
    HELD_SAME,
    HELD_CONVERTED, /* a value of another type or size */
    HELD_COUNT,     /* the count of a list that has another bound, or is an array at one end */

    /* These are not among the server's leaves. */
    HELD_LOCAL_COUNT,   /* the count of a list that the server has as an array */
    HELD_DERIVED_COUNT, /* the same count, if the server has no field for it either */

    /* Nor are these, which stand for a whole array. */
    HELD_DERIVED_WORD, /* the count of a list that the client has as an array, with no count */
    HELD_EXTRA_WORDS,  /* elements that only the server's array has */
    HELD_EXTRA_BYTES,  /* elements that only the client's array has */
} leaf_held;

typedef struct leaf {
    uint8_t kind;    /* leaf_kind */
    uint8_t type;    /* enum tw_type */
    uint8_t width;   /* bits needed for its range; 64 if it is unbounded */
    bool is_angle;   /* if it is quantised, it wraps */
    uint32_t offset; /* in the struct */
    uint32_t size;
    uint32_t word; /* the index of its first word in the component's block */

    /* In a list, the leaf of its count is this far back in the layout. Otherwise it is zero. */
    uint16_t count_distance;
    uint16_t index; /* of its element in that list */

    uint8_t held;      /* leaf_held */
    uint8_t sent_type; /* with `sent_size`, what the words hold if the value is converted */
    uint16_t sent_size;
    union {
        struct {
            uint64_t low, high; /* two's complement for signed types */
        } integer;
        struct {
            double low, high;
            double step, steps_per_unit;
        } real;
        struct {
            uint32_t offset, size, element_size, bound;
        } array; /* from HELD_DERIVED_COUNT on */
    } range;
} leaf;

/* The leaf for an element of a checked field. The caller sets `offset` and `word`. */
leaf leaf_make(const tw_field *field);

static inline uint32_t leaf_word_count(const leaf *self)
{
    if (self->kind < LEAF_TRAJECTORY)
        return 1;
    if (self->kind == LEAF_STRING)
        return (self->size + 7) / 8;
    return self->kind == LEAF_QUAT ? 1 : 2;
}

/* False if the leaf is in an element past the end of a list: by the counts in the struct, and by
 * those in the block. Such a leaf's words are zero. */
bool leaf_is_in_use(const leaf *self, const void *data);
bool leaf_is_sent(const leaf *self, const uint64_t *block);

/* Whether each list that the leaf is in has the same length in both structs. */
bool leaf_has_same_counts(const leaf *self, const void *data, const void *other);

/* The bits to expect in a count of steps that has no baseline. */
static inline unsigned leaf_fresh_order(const leaf *self)
{
    return self->width < 64 ? self->width : 13;
}

/* In the functions below `data` is the whole struct and `block` all of its words.
 *
 * A value that a client must not be given is replaced, and the function returns false: NaN by zero,
 * a number out of range by the nearest in range, a quaternion that is not of unit length by one
 * that is, and a string by as much of it as is UTF-8 and leaves space for its NUL. */

static inline uint64_t leaf_clamp_integer(const leaf *self, uint64_t value)
{
    /* Flipping the sign bit makes unsigned order the signed one. */
    uint64_t flip = scalar_is_signed(self->type) ? (uint64_t)1 << 63 : 0;
    if ((value ^ flip) < (self->range.integer.low ^ flip))
        return self->range.integer.low;
    return (value ^ flip) > (self->range.integer.high ^ flip) ? self->range.integer.high : value;
}

double leaf_sanitise_real(const leaf *self, double value);

static inline bool leaf_read_real(const leaf *self, const void *data, double *value)
{
    *value = scalar_load_real((const char *)data + self->offset, self->type);
    if (*value >= self->range.real.low && *value <= self->range.real.high)
        return true;
    *value = leaf_sanitise_real(self, *value);
    return false;
}

void leaf_write_real(const leaf *self, double value, void *data);

/* The value, not quantised. For a string, `as.natural` is its length. Past the end of a list it is
 * what words of zero stand for. */
bool leaf_read(const leaf *self, const void *data, tw_value *value);

/* Quantises the value into its words. A trajectory gets a rate of zero. */
bool leaf_capture(const leaf *self, const void *data, uint64_t *block);

/* Writes the value that the words stand for, `elapsed` ticks later. Any words give a value that is
 * in range, or zero past the end of a list. */
void leaf_store(const leaf *self, const uint64_t *block, uint64_t elapsed, void *data);

/* To the nearest whole number, which must fit. Unlike llround it is inlined. */
static inline int64_t leaf_round(double value)
{
    return (int64_t)(value + copysign(0.5, value));
}

/* Wraps rather than overflows, whatever the words are. */
static inline uint64_t trajectory_at(const uint64_t *words, uint64_t elapsed)
{
    return words[TRAJECTORY_VALUE] + words[TRAJECTORY_RATE] * elapsed;
}

#endif
