/* tickwire-bench spatial: what each way of keeping entities in cells costs in a frame. */
#include "common/base/array.h"
#include "common/cli/clock.h"
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/heap.h"
#include "tools/bench/spatial/board.h"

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

/* Fills the row with the median of each part, and returns what the board found. */
static uint64_t play(board_rules rules, uint32_t frames, figure_row *row)
{
    board *self = board_create(rules);
    double(*times_ms)[MAX_FRAMES] = calloc(COUNT_OF(parts), sizeof *times_ms);
    heap_require(self && times_ms);
    for (uint32_t frame = 0; frame < frames; frame++) {
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            uint64_t start = clock_now_ns();
            parts[part](self);
            times_ms[part][frame] = (double)(clock_now_ns() - start) / 1e6;
        }
    }
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        row->values[part] = figures_median(times_ms[part], frames);
    free(times_ms);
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

bool spatial_benchmark(int argc, char **argv, error *problem)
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

    return run(frames, json, problem);
}
