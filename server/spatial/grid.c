#include "server/spatial/grid.h"

#include <math.h>

bool grid_init(grid *points, uint32_t dimensions, double cell_size)
{
    *points = (grid){
        .cell_size = cell_size,
        .dimensions = dimensions,
        .block_size = (uint32_t)(sizeof(grid_block) + dimensions * sizeof(double[GRID_BLOCK])),
        .cells = calloc(16, sizeof(grid_cell)),
        .cell_mask = 15,
    };
    return points->cells != NULL;
}

void grid_free(grid *points)
{
    for (uint32_t i = 0; i < points->pages.count; i++)
        free(points->pages.items[i]);
    array_free(&points->pages);
    index_map_free(&points->places);
    free(points->cells);
}

static int32_t cell_along(const grid *points, double coordinate)
{
    double cells = coordinate / points->cell_size;
    if (!(fabs(cells) < GRID_EDGE))
        return cells > 0 ? GRID_EDGE : -GRID_EDGE;
    int32_t whole = (int32_t)cells;
    return whole - (cells < whole);
}

grid_key grid_key_of(const grid *points, const double position[3])
{
    return (grid_key){ { cell_along(points, position[0]), cell_along(points, position[1]),
                         points->dimensions == 3 ? cell_along(points, position[2]) : 0 } };
}

grid_range grid_range_of(const grid *points, const double low[3], const double high[3],
                         double margin)
{
    grid_range range = { 0 };
    for (uint32_t axis = 0; axis < points->dimensions; axis++) {
        double slack = margin > 0 ? (fabs(low[axis]) + fabs(high[axis]) + margin) * 1e-12 : 0;
        range.low.axes[axis] = cell_along(points, low[axis] - margin - slack);
        range.high.axes[axis] = cell_along(points, high[axis] + margin + slack);
    }
    return range;
}

bool grid_prefers_full_scan(const grid *points, const grid_range *range)
{
    double cells = 1;
    for (uint32_t axis = 0; axis < points->dimensions; axis++)
        cells *= (double)range->high.axes[axis] - range->low.axes[axis] + 1;
    return cells > points->cell_mask;
}

static void release_block(grid *points, uint32_t number)
{
    grid_block_at(points, number)->next = points->first_free;
    points->first_free = number;
}

static bool add_page(grid *points)
{
    char *page = calloc(GRID_PAGE, points->block_size);
    if (!page || !array_push(&points->pages, page)) {
        free(page);
        return false;
    }
    uint32_t first = (points->pages.count - 1) * GRID_PAGE;
    for (uint32_t number = first + GRID_PAGE - 1; number >= first && number > 0; number--) {
        for (uint32_t slot = 0; slot < GRID_BLOCK; slot++)
            grid_block_at(points, number)->axes[0][slot] = NAN;
        release_block(points, number);
    }
    return true;
}

static bool double_cells(grid *points)
{
    grid_cell *old = points->cells;
    uint32_t old_slots = points->cell_mask + 1;
    grid_cell *cells = calloc((size_t)old_slots * 2, sizeof *cells);
    if (!cells)
        return false;
    points->cells = cells;
    points->cell_mask = old_slots * 2 - 1;
    for (uint32_t i = 0; i < old_slots; i++)
        if (old[i].first)
            *grid_slot(points, &old[i].key) = old[i];
    free(old);
    return true;
}

/* Moves later cells of the probe sequence into the gap, so that lookups still find them. */
static void close_gap(grid *points, const grid_cell *vacated)
{
    uint32_t mask = points->cell_mask;
    uint32_t gap = (uint32_t)(vacated - points->cells);
    for (uint32_t at = (gap + 1) & mask; points->cells[at].first; at = (at + 1) & mask) {
        if (((at - grid_hash(&points->cells[at].key)) & mask) >= ((at - gap) & mask)) {
            points->cells[gap] = points->cells[at];
            gap = at;
        }
    }
    points->cells[gap].first = 0;
    points->cell_count--;
}

static void erase(grid *points, uint32_t *place)
{
    grid_block *block = grid_block_at(points, *place / GRID_BLOCK);
    grid_cell *cell = grid_slot(points, &block->key);
    grid_block *first = grid_block_at(points, cell->first);
    uint32_t slot = *place % GRID_BLOCK;
    uint32_t last = --first->count;

    block->entities[slot] = first->entities[last];
    for (uint32_t axis = 0; axis < points->dimensions; axis++)
        block->axes[axis][slot] = first->axes[axis][last];
    first->axes[0][last] = NAN;
    *index_map_at(&points->places, (uint32_t)block->entities[slot]) = *place;
    *place = 0;
    if (first->count)
        return;

    uint32_t emptied = cell->first;
    cell->first = first->next;
    release_block(points, emptied);
    if (!cell->first)
        close_gap(points, cell);
}

/* The place for one more point in a cell, or 0 when memory runs out. */
static uint32_t append(grid *points, const grid_key *key)
{
    if (points->cell_count * 2 > points->cell_mask && !double_cells(points))
        return 0;
    grid_cell *cell = grid_slot(points, key);
    if (!cell->first || grid_block_at(points, cell->first)->count == GRID_BLOCK) {
        if (!points->first_free && !add_page(points))
            return 0;
        uint32_t number = points->first_free;
        grid_block *block = grid_block_at(points, number);
        points->first_free = block->next;
        points->cell_count += !cell->first;
        block->key = *key;
        block->next = cell->first;
        *cell = (grid_cell){ *key, number };
    }
    return cell->first * GRID_BLOCK + grid_block_at(points, cell->first)->count++;
}

bool grid_put(grid *points, tw_entity entity, const double position[3])
{
    if (!index_map_reserve(&points->places, (uint32_t)entity))
        return false;
    uint32_t *place = index_map_at(&points->places, (uint32_t)entity);
    grid_key key = grid_key_of(points, position);
    if (*place && !grid_same_key(&grid_block_at(points, *place / GRID_BLOCK)->key, &key))
        erase(points, place);
    if (!*place)
        *place = append(points, &key);
    if (!*place)
        return false;

    grid_block *block = grid_block_at(points, *place / GRID_BLOCK);
    block->entities[*place % GRID_BLOCK] = entity;
    for (uint32_t axis = 0; axis < points->dimensions; axis++)
        block->axes[axis][*place % GRID_BLOCK] = position[axis];
    return true;
}

void grid_remove(grid *points, tw_entity entity)
{
    if (index_map_get(&points->places, (uint32_t)entity))
        erase(points, index_map_at(&points->places, (uint32_t)entity));
}
