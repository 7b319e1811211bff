/* Loads memory into the cache before it is used, so that several cache misses overlap. */
#ifndef COMMON_BASE_PREFETCH_H
#define COMMON_BASE_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* Any address is safe, including NULL. */
static inline void prefetch(const void *address, size_t size)
{
#ifdef __GNUC__
    /* Without this, GCC sees no effect in a function that only prefetches, and drops its calls. */
    __asm__ volatile("");
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)address + offset));
    /* Unless the range starts a line, it may end in one more. */
    if (size > 1)
        __builtin_prefetch((const void *)((uintptr_t)address + size - 1));
        /* NOLINTEND(performance-no-int-to-ptr) */
#else
    (void)address, (void)size;
#endif
}

#endif
