/* Helpers to draw from a seeded generator, and to abort when a test cannot continue. */
#ifndef TESTS_SIMULATION_DRAW_H
#define TESTS_SIMULATION_DRAW_H

#include "common/base/array.h"
#include "common/base/random.h"

static inline bool one_in(uint64_t *rng, uint32_t count)
{
    return random_below(rng, count) == 0;
}

/* Draws one of its arguments: PICK(rng, double, 0.5, 1, 2) */
#define PICK(rng, type, ...) \
    ((type const[]){ __VA_ARGS__ })[random_below(rng, COUNT_OF(((type const[]){ __VA_ARGS__ })))]

static inline void must(bool succeeded)
{
    if (!succeeded)
        abort();
}

static inline void *zeroed(size_t size)
{
    void *created = calloc(1, size ? size : 1);
    must(created);
    return created;
}

#endif
