/* Most searches give their hits in the order that the grid holds them, which follows from its whole
 * history. This file writes that order, and builds a grid that has it. */
#include "server/ecs/host.h"
#include "server/spatial/index.h"

enum { MIN_CELL_BITS = 4, MAX_CELL_BITS = 26 };

/* Lists the entities so that putting them from last to first rebuilds the grid. A cell gets its
 * slot again if each run of filled slots is filled from its start. */
void spatial_write_order(spatial_index *index, byte_writer *writer)
{
    if (!index->is_searched)
        return;
    spatial_update(index);
    const grid *points = &index->points;
    uint32_t vacant = 0;
    while (points->cells[vacant].first)
        vacant++;

    bytes_put_number(writer, (uint64_t)__builtin_popcount(points->cell_mask));
    for (uint32_t step = 1; step <= points->cell_mask; step++) {
        for (uint32_t number = points->cells[(vacant - step) & points->cell_mask].first; number;) {
            const grid_block *block = grid_block_at(points, number);
            for (uint32_t slot = block->count; slot-- > 0;)
                bytes_put_number(writer, ecs_index(block->entities[slot]) + 1);
            number = block->next;
        }
    }
}

static bool copy_point(grid *to, const grid *from, uint32_t index)
{
    uint32_t place = index_map_get(&from->places, index), slot = place % GRID_BLOCK;
    if (!place)
        return true;
    const grid_block *block = grid_block_at(from, place / GRID_BLOCK);
    double position[3] = { 0 };
    for (uint32_t axis = 0; axis < from->dimensions; axis++)
        position[axis] = block->axes[axis][slot];
    return grid_put(to, block->entities[slot], position);
}

static bool fill(grid *ordered, const spatial_index *index, byte_reader *reader)
{
    ARRAY(uint32_t) listed = { 0 };
    bool filled = true;
    while (filled && reader->left)
        filled = array_push(&listed, (uint32_t)bytes_get_number(reader, TW_MAX_ENTITIES) - 1);

    ordered->is_presized = true;
    for (uint32_t i = listed.count; filled && i-- > 0;)
        filled = copy_point(ordered, &index->points, listed.items[i]);
    ordered->is_presized = false;
    array_free(&listed);

    /* Other code may have restored entities that are not listed. */
    for (uint32_t i = 0; filled && i < ecs_index_bound(index->world); i++)
        filled = copy_point(ordered, &index->points, i);
    return filled;
}

bool spatial_read_order(spatial_index *index, byte_reader *reader)
{
    index->must_repeat = true;
    index->is_searched = reader->left > 0;
    if (!index->is_searched)
        return true;
    spatial_update(index);
    uint64_t bits = bytes_get_number(reader, MAX_CELL_BITS);
    grid ordered;
    bool is_built = grid_init(&ordered, index->points.dimensions, index->points.cell_size) &&
                    grid_presize(&ordered, 1U << (bits > MIN_CELL_BITS ? bits : MIN_CELL_BITS)) &&
                    fill(&ordered, index, reader);
    grid_free(is_built ? &index->points : &ordered);
    if (is_built)
        index->points = ordered;
    return is_built;
}
