/* Short ways to draw from a seeded generator, and to get memory that a test cannot do without. */
#ifndef TESTS_SIM_RANDOM_DICE_H
#define TESTS_SIM_RANDOM_DICE_H

#include "common/base/array.h"
#include "common/base/random.h"

static inline bool one_in(uint64_t *dice, uint32_t count)
{
    return random_below(dice, count) == 0;
}

/* PICK(dice, double, 0.5, 1, 2) */
#define PICK(dice, type, ...) \
    ((type const[]){ __VA_ARGS__ })[random_below(dice, COUNT_OF(((type const[]){ __VA_ARGS__ })))]

static inline void must(bool succeeded)
{
    if (!succeeded)
        abort();
}

static inline void *zeroed(size_t size)
{
    void *made = calloc(1, size ? size : 1);
    must(made);
    return made;
}

#endif
