#include "common/base/pool.h"

#include "common/base/bit_ops.h"
#include "common/base/prefetch.h"

#include <stdbool.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

/* The first STEPS size classes are multiples of STEP bytes. Each later class doubles the size. */
enum { STEP = 16, STEPS = 16, FIRST_SLAB = 2048 };

static unsigned class_of(size_t size)
{
    size_t steps = (size - 1) / STEP;
    return steps < STEPS ? (unsigned)steps : STEPS - 1 + bit_length(steps / STEPS);
}

static size_t size_of(unsigned size_class)
{
    if (size_class < STEPS)
        return (size_t)STEP * (size_class + 1);
    return (size_t)STEP * STEPS << (size_class - STEPS + 1);
}

/* A slab grows the pool by a quarter, which keeps both unused space and the slab count low. */
static bool add_slab(pool *blocks, size_t least)
{
    size_t size = blocks->total_size / 4 + FIRST_SLAB;
    size = size < least ? least : size;
    void **slab = malloc(sizeof *slab + CACHE_LINE + size);
    if (!slab)
        return false;
    *slab = blocks->slabs;
    blocks->slabs = slab;
    blocks->uncut = (char *)(slab + 1) + (0 - (uintptr_t)(slab + 1)) % CACHE_LINE;
    blocks->uncut_size = size;
    blocks->total_size += size;
    ASAN_POISON_MEMORY_REGION(blocks->uncut, size);
    return true;
}

static void *cut(pool *blocks, size_t size)
{
    if (blocks->uncut_size < size && !add_slab(blocks, size))
        return NULL;
    blocks->uncut += size;
    blocks->uncut_size -= size;
    return blocks->uncut - size;
}

void *pool_allocate(pool *blocks, size_t size)
{
    if (size > POOL_MAX_SIZE)
        return NULL;
    unsigned size_class = class_of(size);
    void **block = blocks->spare[size_class];
    if (block)
        blocks->spare[size_class] = *block;
    else
        block = cut(blocks, size_of(size_class));
    if (block)
        ASAN_UNPOISON_MEMORY_REGION(block, size < sizeof *block ? sizeof *block : size);
    return block;
}

void pool_release(pool *blocks, void *block, size_t size)
{
    unsigned size_class = class_of(size);
    void **link = block;
    *link = blocks->spare[size_class];
    blocks->spare[size_class] = block;
    ASAN_POISON_MEMORY_REGION(link + 1, size_of(size_class) - sizeof *link);
}

void pool_free(pool *blocks)
{
    while (blocks->slabs) {
        void **slab = blocks->slabs;
        blocks->slabs = *slab;
        free(slab);
    }
    *blocks = (pool){ 0 };
}
