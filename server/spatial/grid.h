/* Points in a hash grid. Only cells that hold a point exist. Each is a chain of small blocks, and
 * only the first block may have free slots. Blocks are pooled, so a steady world allocates nothing.
 */
#ifndef SERVER_SPATIAL_GRID_H
#define SERVER_SPATIAL_GRID_H

#include "common/base/array.h"
#include "common/base/prefetch.h"
#include "server/ecs/index_map.h"

#include <tickwire/schema.h>

enum {
    GRID_BLOCK = 8,     /* points in a block */
    GRID_PAGE = 16,     /* blocks allocated at a time */
    GRID_CHAINS = 16,   /* cells that a search reads interleaved */
    GRID_EDGE = 1 << 30 /* the outermost cells also hold all that lies beyond */
};

typedef struct grid_key {
    int32_t axes[3];
} grid_key;

typedef struct grid_block {
    grid_key key;
    uint32_t count;
    uint32_t next; /* a block's number; 0 means none */
    tw_entity entities[GRID_BLOCK];
    double axes[][GRID_BLOCK]; /* past `count` the first is NaN, so a scan needs no count */
} grid_block;

typedef struct grid_cell {
    grid_key key;
    uint32_t first; /* 0 in a vacant slot */
} grid_cell;

typedef struct grid {
    double cell_size;
    uint32_t dimensions;
    uint32_t block_size; /* in bytes */
    grid_cell *cells;    /* open addressing; a hash_map cannot hold the 96-bit keys */
    uint32_t cell_mask, cell_count;
    ARRAY(char *) pages;
    uint32_t first_free;
    index_map places; /* by entity index: block * GRID_BLOCK + slot */
} grid;

/* A box of cells, both corners included. */
typedef struct grid_range {
    grid_key low, high;
} grid_range;

bool grid_init(grid *points, uint32_t dimensions, double cell_size);
void grid_free(grid *points);
void grid_validate(const grid *points);

/* Adds or moves the entity. `position` is finite. When memory runs out, returns false and leaves
 * the entity out of the grid. */
bool grid_put(grid *points, tw_entity entity, const double position[3]);
void grid_remove(grid *points, tw_entity entity);

grid_key grid_key_of(const grid *points, const double position[3]);

/* The cells that hold the box from `low` to `high` and `margin` around it, rounding included. */
grid_range grid_range_of(const grid *points, const double low[3], const double high[3],
                         double margin);

/* Whether scanning every existing cell is quicker than looking up each cell of the range. */
bool grid_prefers_full_scan(const grid *points, const grid_range *range);

static inline grid_block *grid_block_at(const grid *points, uint32_t number)
{
    char *page = points->pages.items[number / GRID_PAGE];
    return (grid_block *)(page + (size_t)(number % GRID_PAGE) * points->block_size);
}

static inline bool grid_same_key(const grid_key *a, const grid_key *b)
{
    return a->axes[0] == b->axes[0] && a->axes[1] == b->axes[1] && a->axes[2] == b->axes[2];
}

static inline uint32_t grid_hash(const grid_key *key)
{
    return (uint32_t)(((uint32_t)key->axes[0] * 0x9e3779b97f4a7c15U +
                       (uint32_t)key->axes[1] * 0xc2b2ae3d27d4eb4fU +
                       (uint32_t)key->axes[2] * 0xd6e8feb86659fd93U) >>
                      32);
}

/* The cell's slot, or the vacant one where it would be. */
static inline grid_cell *grid_slot(const grid *points, const grid_key *key)
{
    for (uint32_t at = grid_hash(key);; at++) {
        grid_cell *cell = &points->cells[at & points->cell_mask];
        if (!cell->first || grid_same_key(&cell->key, key))
            return cell;
    }
}

typedef void grid_visitor(void *context, const grid_block *block);

/* These are inlined so that the visitor is too. */
#define GRID_INLINE static inline __attribute__((always_inline))

GRID_INLINE void grid_visit_cell(const grid *points, const grid_cell *cell, grid_visitor *visit,
                                 void *context)
{
    for (uint32_t number = cell->first; number;) {
        const grid_block *block = grid_block_at(points, number);
        number = block->next;
        visit(context, block);
    }
}

/* The next block of each of several cells. Their chains are followed interleaved, so that the cache
 * misses overlap. */
typedef struct grid_chains {
    const grid_block *blocks[GRID_CHAINS];
    uint32_t count;
} grid_chains;

static inline void grid_chains_add(grid_chains *chains, const grid *points, uint32_t number)
{
    if (!number)
        return;
    const grid_block *block = grid_block_at(points, number);
    prefetch(block, points->block_size);
    chains->blocks[chains->count++] = block;
}

GRID_INLINE void grid_chains_follow(grid_chains *chains, const grid *points, grid_visitor *visit,
                                    void *context)
{
    for (uint32_t count; (count = chains->count);) {
        chains->count = 0;
        for (uint32_t i = 0; i < count; i++) {
            const grid_block *block = chains->blocks[i];
            grid_chains_add(chains, points, block->next);
            visit(context, block);
        }
    }
}

GRID_INLINE void grid_chains_start(grid_chains *chains, const grid *points, const grid_cell *cell,
                                   grid_visitor *visit, void *context)
{
    grid_chains_add(chains, points, cell->first);
    if (chains->count == GRID_CHAINS)
        grid_chains_follow(chains, points, visit, context);
}

/* Visits the blocks of the range, or every block if a full scan is quicker. */
GRID_INLINE void grid_visit(const grid *points, const grid_range *range, grid_visitor *visit,
                            void *context)
{
    grid_chains chains;
    chains.count = 0;
    if (grid_prefers_full_scan(points, range)) {
        for (uint32_t at = 0; at <= points->cell_mask; at++)
            grid_chains_start(&chains, points, &points->cells[at], visit, context);
    } else {
        for (int32_t z = range->low.axes[2]; z <= range->high.axes[2]; z++)
            for (int32_t y = range->low.axes[1]; y <= range->high.axes[1]; y++)
                for (int32_t x = range->low.axes[0]; x <= range->high.axes[0]; x++)
                    grid_chains_start(&chains, points,
                                      grid_slot(points, &(grid_key){ { x, y, z } }), visit,
                                      context);
    }
    grid_chains_follow(&chains, points, visit, context);
}

#endif
