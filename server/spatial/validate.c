/* Checks the invariants of a whole grid. Only tests call this, so the asserts are always on. */
#undef NDEBUG
#include "server/spatial/grid.h"

#include <assert.h>
#include <math.h>

/* Each point lies in its block's cell, and its entity's place leads to it. */
static void validate_block(const grid *points, uint32_t number)
{
    const grid_block *block = grid_block_at(points, number);
    for (uint32_t slot = 0; slot < block->count; slot++) {
        double position[3] = { 0 };
        for (uint32_t axis = 0; axis < points->dimensions; axis++)
            position[axis] = block->axes[axis][slot];
        grid_key key = grid_key_of(points, position);
        assert(isfinite(position[0]) && grid_same_key(&key, &block->key));
        assert(index_map_get(&points->places, (uint32_t)block->entities[slot]) ==
               number * GRID_BLOCK + slot);
    }
    for (uint32_t slot = block->count; slot < GRID_BLOCK; slot++)
        assert(isnan(block->axes[0][slot]));
}

/* Every cell can be found, only its first block has free slots, and every block is in a cell or
 * free. */
void grid_validate(const grid *points)
{
    uint32_t cells = 0;
    uint32_t blocks = points->pages.count ? 1 : 0; /* block 0 is never used */
    for (const grid_cell *cell = points->cells; cell <= points->cells + points->cell_mask; cell++) {
        cells += cell->first != 0;
        assert(!cell->first || grid_slot(points, &cell->key) == cell);
        for (uint32_t number = cell->first; number; blocks++) {
            const grid_block *block = grid_block_at(points, number);
            assert(grid_same_key(&block->key, &cell->key) && block->count > 0);
            assert(block->count == GRID_BLOCK || number == cell->first);
            validate_block(points, number);
            number = block->next;
        }
    }
    for (uint32_t number = points->first_free; number; blocks++) {
        assert(grid_block_at(points, number)->count == 0);
        number = grid_block_at(points, number)->next;
    }
    assert(cells == points->cell_count && cells <= points->cell_mask);
    assert(blocks == points->pages.count * GRID_PAGE);
}
