/* tickwire-bench ecs: the everyday operations of an ECS, beside EnTT and plain arrays. */
#include "common/base/array.h"
#include "common/base/random.h"
#include "common/cli/clock.h"
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/ecs/scripted.h"
#include "tools/bench/ecs/speedup.h"
#include "tools/bench/figures.h"
#include "tools/bench/heap.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>

enum { USUAL_COUNT = 100000, LARGEST_COUNT = 1000000 };
enum column { TICKWIRE, ENTT, ARRAYS };

typedef struct bench_case {
    const char *name;
    uint32_t count;
    operation before[2]; /* untimed */
    operation timed;     /* without one, it is the memory that is measured */
    uint32_t passes;     /* over the same world; the best counts */
} bench_case;

static const bench_case cases[] = {
    { "iterate", USUAL_COUNT, { SPAWN_BULK }, ITERATE, 40 },
    { "iterate_2500", 2500, { SPAWN_BULK }, ITERATE, 40 },
    { "iterate_1000000", LARGEST_COUNT, { SPAWN_BULK }, ITERATE, 8 },
    { "iterate_fragmented", USUAL_COUNT, { SPAWN_BULK, FRAGMENT }, ITERATE, 40 },
    { "spawn", USUAL_COUNT, { NO_OPERATION }, SPAWN, 1 },
    { "spawn_bulk", USUAL_COUNT, { NO_OPERATION }, SPAWN_BULK, 1 },
    { "despawn", USUAL_COUNT, { SPAWN_BULK }, DESPAWN, 1 },
    { "add_remove_table", USUAL_COUNT, { SPAWN_BULK }, ADD_REMOVE_TABLE, 3 },
    { "add_remove_sparse", USUAL_COUNT, { SPAWN_BULK }, ADD_REMOVE_SPARSE, 3 },
    { "get_random", USUAL_COUNT, { SPAWN_BULK }, GET_RANDOM, 3 },
    { "bytes_per_entity", LARGEST_COUNT, { SPAWN }, NO_OPERATION, 0 },
};

/* Where two share a column, the better counts. */
static const struct {
    const contender *library;
    enum column column;
} contenders[] = {
    { &tickwire_contender, TICKWIRE },
#ifdef WITH_ENTT
    { &entt_view_contender, ENTT },
    { &entt_group_contender, ENTT },
#endif
    { &array_contender, ARRAYS },
};

typedef struct buffers {
    Location locations[LARGEST_COUNT];
    Heading headings[LARGEST_COUNT];
    uint64_t ids[LARGEST_COUNT];
    uint32_t shuffled[LARGEST_COUNT];
} buffers;

static workload prepare(buffers *data, uint32_t count)
{
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        data->locations[i] =
            (Location){ (float)random_below(&random, 1000), (float)random_below(&random, 1000) };
        data->headings[i] =
            (Heading){ (float)random_below(&random, 8), (float)random_below(&random, 8) };
        uint32_t other = random_below(&random, i + 1);
        data->shuffled[i] = data->shuffled[other];
        data->shuffled[other] = i;
    }
    return (workload){ count, data->locations, data->headings, data->shuffled };
}

static bool supports(const contender *library, const bench_case *test_case)
{
    return (!test_case->timed || library->operations[test_case->timed]) &&
           (!test_case->before[0] || library->operations[test_case->before[0]]);
}

/* Returns the cost for one entity. `outcome` gets a number that all contenders must agree on. */
static double measure_once(const contender *library, const bench_case *test_case,
                           const workload *load, void *ids, double *outcome)
{
    double bytes_before = heap_bytes();
    contender_state *self = library->open();
    heap_require(self);
    *self = (contender_state){ .load = *load, .ids = ids };
    for (size_t i = 0; i < COUNT_OF(test_case->before); i++)
        if (library->operations[test_case->before[i]])
            library->operations[test_case->before[i]](self);

    double cost = test_case->timed ? INFINITY : heap_bytes() - bytes_before;
    uint32_t repeats = (uint32_t)ceil((double)USUAL_COUNT / load->count); /* outweighs the clock */
    for (uint32_t pass = 0; pass < test_case->passes; pass++) {
        uint64_t start = clock_now_ns();
        for (uint32_t i = 0; i < repeats; i++)
            library->operations[test_case->timed](self);
        cost = fmin(cost, (double)(clock_now_ns() - start) / repeats);
    }
    *outcome = library->sum_locations(self) + self->looked_up;
    library->close(self);
    return cost / load->count;
}

/* The contenders take turns, so that a change in the machine's speed touches them all. */
static bool measure_case(const bench_case *test_case, buffers *data, uint32_t rounds,
                         figure_row *row, error *problem)
{
    workload load = prepare(data, test_case->count);
    *row = (figure_row){ .key = test_case->name };
    double expected = 0;
    for (uint32_t round = 0; round < (test_case->timed ? rounds : 1); round++) {
        for (size_t i = 0; i < COUNT_OF(contenders); i++) {
            if (!supports(contenders[i].library, test_case))
                continue;
            double outcome;
            double cost =
                measure_once(contenders[i].library, test_case, &load, data->ids, &outcome);
            double *best = &row->values[contenders[i].column];
            *best = *best != 0 ? fmin(*best, cost) : cost;
            if (i == 0)
                expected = outcome;
            if (outcome != expected)
                return error_fail(problem, "the contenders' results differ in %s", test_case->name);
        }
    }
    return true;
}

static bool run(buffers *data, uint32_t rounds, bool json, error *problem)
{
    enum { SPEEDUP = COUNT_OF(cases), LUA_COLUMNS, LUA_ROWS, RULES, ROWS };
    figure_row rows[ROWS + 1] = { [SPEEDUP].key = "speedup_on_two_workers",
                                  [LUA_COLUMNS].key = "lua_columns_over_c",
                                  [LUA_ROWS].key = "lua_rows_over_c",
                                  [RULES].key = "rules_over_c" };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!measure_case(&cases[i], data, rounds, &rows[i], problem))
            return false;
    workload load = prepare(data, USUAL_COUNT);
    const char *const columns[FIGURE_COLUMNS] = { "tickwire", "entt", "array" };
    return speedup_measure(&load, rounds, &rows[SPEEDUP].values[TICKWIRE], problem) &&
           scripted_measure(&load, SCRIPTED_COLUMNS, rounds, &rows[LUA_COLUMNS].values[TICKWIRE],
                            problem) &&
           scripted_measure(&load, SCRIPTED_ROWS, rounds, &rows[LUA_ROWS].values[TICKWIRE],
                            problem) &&
           scripted_measure(&load, SCRIPTED_RULES, rounds, &rows[RULES].values[TICKWIRE],
                            problem) &&
           figures_print_table(columns, rows, json, problem);
}

bool ecs_benchmark(int argc, char **argv, error *problem)
{
    uint32_t rounds = 0;
    bool json = false;
    const option_spec options[] = {
        { "rounds", "N", "Turns for each contender, of which the best counts", .count = &rounds,
          .min = 1, .max = 1000, .preset = "15" },
        { "json", .help = "Print one JSON object", .flag = &json },
        { 0 },
    };
    const program_spec program = {
        "tickwire-bench ecs",
        "Times the ECS beside EnTT and plain arrays, in nanoseconds for each entity.", options
    };
    options_parse(&program, argc, argv);
#ifndef WITH_ENTT
    fputs("tickwire-bench: skipping EnTT, as CMake did not find version 3.16 when this was built "
          "(tools/dev bench gets it)\n",
          stderr);
#endif

    /* Freed memory stays with the process, or each would pay in page faults for the one before. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    buffers *data = calloc(1, sizeof *data);
    heap_require(data);
    bool passed = run(data, rounds, json, problem);
    free(data);
    return passed;
}
