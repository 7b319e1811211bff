/* The cache lines that a recurring job reads, such as a session's tick.
 *
 * When hundreds of jobs take turns, each finds its memory gone from the caches. Following its
 * pointers then waits for one miss after another, while the misses of a flat list overlap. So the
 * pointers are followed now and then to make the list, and the list is prefetched before each run.
 *
 * A list may be out of date, even with memory that was freed: a prefetch of any address is safe. */
#ifndef COMMON_BASE_WORKING_SET_H
#define COMMON_BASE_WORKING_SET_H

#include "common/base/array.h"

enum {
    WORKING_SET_MAX_LINES = 512,  /* a job with more spends its time elsewhere */
    WORKING_SET_MAX_RANGE = 4096, /* bytes; the processor fetches the rest of an array by itself */
};

/* The zero set is empty. */
typedef ARRAY(uintptr_t) working_set;

/* Leaves out whatever passes a limit, or finds no memory. NULL is ignored. */
void working_set_add(working_set *self, const void *address, size_t size);

#define working_set_add_array(self, array) \
    working_set_add(self, (array)->items, (array)->count * sizeof *(array)->items)

#define working_set_add_map(self, map) \
    working_set_add(self, (map)->cells, (map)->capacity * sizeof *(map)->cells)

static inline bool working_set_is_full(const working_set *self)
{
    return self->count == WORKING_SET_MAX_LINES;
}

void working_set_prefetch(const working_set *self);

#endif
