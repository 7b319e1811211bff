/* tickwire-bench spatial: what each way of keeping entities in cells costs in a frame. */
#include "common/base/array.h"
#include "common/cli/clock.h"
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/replication/heap.h"
#include "tools/bench/spatial/board.h"

#include <stdio.h>

enum { MAX_FRAMES = 10000 };

static const struct {
    const char *name;
    board_rules rules;
} boards[] = {
    { "grid_32", { 32, BOARD_GRID, false } },
    { "pair_32", { 32, BOARD_FRAGMENTING, false } },
    { "query_32", { 32, BOARD_FRAGMENTING, true } },
    { "non_fragmenting_32", { 32, BOARD_NON_FRAGMENTING, false } },
    { "non_fragmenting_query_32", { 32, BOARD_NON_FRAGMENTING, true } },
    { "grid_64", { 64, BOARD_GRID, false } },
    { "pair_64", { 64, BOARD_FRAGMENTING, false } },
    { "query_64", { 64, BOARD_FRAGMENTING, true } },
    { "non_fragmenting_64", { 64, BOARD_NON_FRAGMENTING, false } },
    { "non_fragmenting_query_64", { 64, BOARD_NON_FRAGMENTING, true } },
};

static const char *const columns[FIGURE_COLUMNS] = { "move_ms", "lookups_ms", "pass_ms" };
static void (*const parts[])(board *) = { board_move, board_look_up, board_pass };

static int compare_times(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Fills the row with the median of each part, and returns what the board found. */
static uint64_t play(board_rules rules, uint32_t frames, figure_row *row)
{
    board *self = board_create(rules);
    uint64_t(*times_ns)[MAX_FRAMES] = calloc(COUNT_OF(parts), sizeof *times_ns);
    heap_require(self && times_ns);
    for (uint32_t frame = 0; frame < frames; frame++) {
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            uint64_t start = clock_now_ns();
            parts[part](self);
            times_ns[part][frame] = clock_now_ns() - start;
        }
    }
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        qsort(times_ns[part], frames, sizeof(uint64_t), compare_times);
        uint64_t median_ns = times_ns[part][frames / 2];
        row->values[part] = (double)median_ns / 1e6;
    }
    free(times_ns);
    return board_finish(self);
}

static bool run(uint32_t frames, bool json, error *problem)
{
    figure_row rows[COUNT_OF(boards) + 1] = { { 0 } };
    uint64_t expected = 0;
    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        rows[i].key = boards[i].name;
        uint64_t found = play(boards[i].rules, frames, &rows[i]);
        if (boards[i].rules.index == BOARD_GRID)
            expected = found;
        if (!found || found != expected)
            return error_fail(problem, "%s did not find what the grid found", boards[i].name);
    }
    return figures_print_table(columns, rows, json, problem);
}

int spatial_benchmark(int argc, char **argv)
{
    uint32_t frames = 0;
    bool json = false;
    const option_spec options[] = {
        { "frames", "N", "Frames on each board, of which the median counts", .count = &frames,
          .min = 1, .max = MAX_FRAMES, .preset = "1000" },
        { "json", .help = "Print one JSON object", .flag = &json },
        { 0 },
    };
    const program_spec program = {
        "tickwire-bench spatial",
        "Times the grid and each kind of pair as a way to keep 20,000 entities in cells.", options
    };
    options_parse(&program, argc, argv);

    error problem;
    if (run(frames, json, &problem))
        return EXIT_SUCCESS;
    fprintf(stderr, "tickwire-bench: %s\n", problem.text);
    return EXIT_FAILURE;
}
