/* Asks for memory ahead of its use, so that the waits for many cache lines overlap. */
#ifndef COMMON_BASE_PREFETCH_H
#define COMMON_BASE_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* Any address will do, NULL too. */
static inline void prefetch(const void *address, size_t size)
{
#ifdef __GNUC__
    /* Or a function that only prefetches is taken to do nothing, and its calls are dropped. */
    __asm__ volatile("");
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch(
            (const void *)((uintptr_t)address + offset)); /* NOLINT(performance-no-int-to-ptr) */
#else
    (void)address, (void)size;
#endif
}

#endif
