/* A slab allocator with a free list for each size class. Blocks lie close together, aligned for
 * any type, and a steady tick need not call malloc. A zeroed pool is empty. */
#ifndef COMMON_BASE_POOL_H
#define COMMON_BASE_POOL_H

#include <stddef.h>

enum { POOL_MAX_SIZE = 1 << 20, POOL_CLASSES = 28 };

typedef struct pool {
    void *spare[POOL_CLASSES];
    void *slabs; /* each slab starts with a pointer to the previous one */
    char *uncut;
    size_t uncut_size, total_size;
} pool;

/* NULL when memory runs out, or for more than POOL_MAX_SIZE bytes. */
void *pool_allocate(pool *blocks, size_t size);

/* Returns a block to its free list. `size` must be what pool_allocate was given. */
void pool_release(pool *blocks, void *block, size_t size);

/* Frees every block, including those still in use. */
void pool_free(pool *blocks);

#endif
