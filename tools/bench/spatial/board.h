/* Entities on a square board of cells, and each way to ask which are in a cell. */
#ifndef TOOLS_BENCH_SPATIAL_BOARD_H
#define TOOLS_BENCH_SPATIAL_BOARD_H

#include <stdbool.h>
#include <stdint.h>

enum { BOARD_PIECES = 20000, BOARD_MOVES = 2000, BOARD_LOOKUPS = 200, BOARD_MAX_SIDE = 64 };

typedef struct board_rules {
    uint32_t side;
    enum { BOARD_GRID, BOARD_FRAGMENTING, BOARD_NON_FRAGMENTING } index;
    bool by_query; /* a pair is looked up by a query with a target, not listed directly */
} board_rules;

typedef struct board board;

/* NULL when memory runs out. */
board *board_create(board_rules rules);

/* Returns a sum of all that was found, the same for any rules of one side, or 0 after an error. */
uint64_t board_finish(board *self);

/* The three parts of a frame. */
void board_move(board *self);
void board_look_up(board *self);
void board_pass(board *self);

#endif
