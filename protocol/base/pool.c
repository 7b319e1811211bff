#include "protocol/base/pool.h"

#include "protocol/base/bit_ops.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

/* Classes go by steps up to a point, and then by powers of two. */
enum { STEP = 16, STEPS = 16 };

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

void *pool_take(pool *blocks, size_t size)
{
    if (size > POOL_MAX_SIZE)
        return NULL;
    unsigned size_class = class_of(size);
    void **block = blocks->spare[size_class];
    if (!block)
        return malloc(size_of(size_class));
    blocks->spare[size_class] = *block;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void pool_give(pool *blocks, void *block, size_t size)
{
    unsigned size_class = class_of(size);
    void **link = block;
    *link = blocks->spare[size_class];
    blocks->spare[size_class] = block;
    ASAN_POISON_MEMORY_REGION(link + 1, size_of(size_class) - sizeof *link);
}

void pool_free(pool *blocks)
{
    for (unsigned i = 0; i < POOL_CLASSES; i++) {
        while (blocks->spare[i]) {
            void **block = blocks->spare[i];
            blocks->spare[i] = *block;
            free(block);
        }
    }
}
