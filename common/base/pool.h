/* Cuts blocks from slabs, and keeps freed ones by size for reuse, so that they lie close together
 * and a steady tick need not call malloc. The zero pool is empty. Blocks are aligned for any type.
 */
#ifndef COMMON_BASE_POOL_H
#define COMMON_BASE_POOL_H

#include <stddef.h>

enum { POOL_MAX_SIZE = 1 << 20, POOL_CLASSES = 28 };

typedef struct pool {
    void *spare[POOL_CLASSES];
    void *slabs; /* each starts with a link to the one before */
    char *uncut;
    size_t uncut_size, total_size;
} pool;

/* NULL when memory runs out, or for more than POOL_MAX_SIZE bytes. */
void *pool_take(pool *blocks, size_t size);

/* `size` is the one that the block was taken with. */
void pool_give(pool *blocks, void *block, size_t size);

/* Frees every block, given back or not. */
void pool_free(pool *blocks);

#endif
