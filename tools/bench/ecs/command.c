/* tickwire-bench ecs: the everyday operations of an ECS, beside EnTT and plain arrays. */
#include "common/base/array.h"
#include "common/base/random.h"
#include "common/cli/clock.h"
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/ecs/scripted.h"
#include "tools/bench/ecs/speedup.h"
#include "tools/bench/figures.h"
#include "tools/bench/replication/heap.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>

enum { USUAL_COUNT = 100000, LARGEST_COUNT = 1000000 };
enum column { TICKWIRE, ENTT, ARRAYS };

typedef struct event {
    const char *name;
    uint32_t count;
    operation before[2]; /* untimed */
    operation timed;     /* without one, it is the memory that is measured */
    uint32_t passes;     /* over the same world; the best counts */
} event;

static const event events[] = {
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
    const contender *who;
    enum column column;
} entrants[] = {
    { &tickwire_contender, TICKWIRE },
#ifdef WITH_ENTT
    { &entt_view_contender, ENTT },
    { &entt_group_contender, ENTT },
#endif
    { &array_contender, ARRAYS },
};

typedef struct material {
    Location locations[LARGEST_COUNT];
    Heading headings[LARGEST_COUNT];
    uint64_t ids[LARGEST_COUNT];
    uint32_t shuffled[LARGEST_COUNT];
} material;

static workload prepare(material *stock, uint32_t count)
{
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        stock->locations[i] =
            (Location){ (float)random_below(&random, 1000), (float)random_below(&random, 1000) };
        stock->headings[i] =
            (Heading){ (float)random_below(&random, 8), (float)random_below(&random, 8) };
        uint32_t other = random_below(&random, i + 1);
        stock->shuffled[i] = stock->shuffled[other];
        stock->shuffled[other] = i;
    }
    return (workload){ count, stock->locations, stock->headings, stock->shuffled };
}

static bool can_enter(const contender *who, const event *game)
{
    return (!game->timed || who->operations[game->timed]) &&
           (!game->before[0] || who->operations[game->before[0]]);
}

/* Returns the cost for one entity. `outcome` gets a number that all contenders must agree on. */
static double take_turn(const contender *who, const event *game, const workload *load, void *ids,
                        double *outcome)
{
    double bytes_before = heap_bytes();
    attempt *self = who->open();
    heap_require(self);
    *self = (attempt){ .load = *load, .ids = ids };
    for (size_t i = 0; i < COUNT_OF(game->before); i++)
        if (who->operations[game->before[i]])
            who->operations[game->before[i]](self);

    double cost = game->timed ? INFINITY : heap_bytes() - bytes_before;
    uint32_t repeats = (uint32_t)ceil((double)USUAL_COUNT / load->count); /* outweighs the clock */
    for (uint32_t pass = 0; pass < game->passes; pass++) {
        uint64_t start = clock_now_ns();
        for (uint32_t i = 0; i < repeats; i++)
            who->operations[game->timed](self);
        cost = fmin(cost, (double)(clock_now_ns() - start) / repeats);
    }
    *outcome = who->sum_locations(self) + self->looked_up;
    who->close(self);
    return cost / load->count;
}

/* The contenders take turns, so that a change in the machine's speed touches them all. */
static bool hold(const event *game, material *stock, uint32_t rounds, figure_row *row,
                 error *problem)
{
    workload load = prepare(stock, game->count);
    *row = (figure_row){ .key = game->name };
    double expected = 0;
    for (uint32_t round = 0; round < (game->timed ? rounds : 1); round++) {
        for (size_t i = 0; i < COUNT_OF(entrants); i++) {
            if (!can_enter(entrants[i].who, game))
                continue;
            double outcome;
            double cost = take_turn(entrants[i].who, game, &load, stock->ids, &outcome);
            double *best = &row->values[entrants[i].column];
            *best = *best != 0 ? fmin(*best, cost) : cost;
            if (i == 0)
                expected = outcome;
            if (outcome != expected)
                return error_fail(problem, "the contenders' results differ in %s", game->name);
        }
    }
    return true;
}

static bool run(material *stock, uint32_t rounds, bool json, error *problem)
{
    enum { SPEEDUP = COUNT_OF(events), LUA_COLUMNS, LUA_ROWS, ROWS };
    figure_row rows[ROWS + 1] = { [SPEEDUP].key = "speedup_on_two_workers",
                                  [LUA_COLUMNS].key = "lua_columns_over_c",
                                  [LUA_ROWS].key = "lua_rows_over_c" };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (!hold(&events[i], stock, rounds, &rows[i], problem))
            return false;
    workload load = prepare(stock, USUAL_COUNT);
    const char *const columns[FIGURE_COLUMNS] = { "tickwire", "entt", "array" };
    return speedup_measure(&load, rounds, &rows[SPEEDUP].values[TICKWIRE], problem) &&
           scripted_measure(&load, SCRIPTED_COLUMNS, rounds, &rows[LUA_COLUMNS].values[TICKWIRE],
                            problem) &&
           scripted_measure(&load, SCRIPTED_ROWS, rounds, &rows[LUA_ROWS].values[TICKWIRE],
                            problem) &&
           figures_print_table(columns, rows, json, problem);
}

int ecs_benchmark(int argc, char **argv)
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
    material *stock = calloc(1, sizeof *stock);
    heap_require(stock);
    error problem;
    bool passed = run(stock, rounds, json, &problem);
    free(stock);
    if (!passed)
        fprintf(stderr, "tickwire-bench: %s\n", problem.text);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
