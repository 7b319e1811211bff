/* Measures the benchmark's use of the heap. */
#ifndef TOOLS_BENCH_HEAP_H
#define TOOLS_BENCH_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* In use now, with the allocator's own overhead. Zero under a sanitizer, which has its own heap. */
double heap_bytes(void);

/* Allocations so far by the code in this program, on any thread; not those of shared libraries. */
uint64_t heap_allocations(void);

_Noreturn void heap_exhausted(void);

/* Exits if the benchmark's own bookkeeping runs out of memory. */
static inline void heap_require(bool allocated)
{
    if (!allocated)
        heap_exhausted();
}

#endif
