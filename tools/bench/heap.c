#include "tools/bench/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_uint_fast64_t allocations;

/* The linker's --wrap sends every call of `name` here. */
#define COUNT_CALLS_OF(name, parameters, arguments)                       \
    void *__real_##name parameters;                                       \
    __attribute__((used)) void *__wrap_##name parameters;                 \
    void *__wrap_##name parameters                                        \
    {                                                                     \
        atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed); \
        return __real_##name arguments;                                   \
    }

COUNT_CALLS_OF(malloc, (size_t size), (size))
COUNT_CALLS_OF(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS_OF(realloc, (void *block, size_t size), (block, size))
COUNT_CALLS_OF(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

uint64_t heap_allocations(void)
{
    return atomic_load(&allocations);
}

double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

void heap_exhausted(void)
{
    fputs("tickwire-bench: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}
