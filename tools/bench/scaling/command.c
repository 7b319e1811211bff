/* tickwire-bench scaling: three costs that must follow the work to be done, and not the size of the
 * world. Each is timed beside a case with about as much work. */
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/replication/recording.h"
#include "tools/bench/scaling/test_bed.h"

#include <math.h>

enum { VIEWERS = 20, VIEW_RADIUS = 100, SHOOTERS = 100, WARM_UP_TICKS = 2 * TEST_BED_TICK_RATE };

typedef struct command {
    uint32_t children, small_view, large_view, targets, ticks;
    bool json;
} command;

static double replication_ns(const test_bed *bed)
{
    return (double)session_statistics(bed->game).replication_ns;
}

static Spot random_spot(tw_world *world, double side)
{
    float x = (float)tw_random_between(world, 0, side);
    return (Spot){ x, (float)tw_random_between(world, 0, side) };
}

/* Milliseconds a tick for a ship that circles at 30 m/s in view of all. Half of the viewers follow
 * it, and the others stand still. Zero if a viewer lacks a child. */
static double time_children(uint32_t children, uint32_t ticks)
{
    test_bed bed;
    test_bed_open(&bed, VIEW_RADIUS);
    tw_entity ship = tw_spawn(bed.world, TW_WITH_TAG(Spot));
    for (uint32_t i = 0; i < children; i++)
        tw_set_parent(bed.world, tw_spawn(bed.world, TW_WITH(Cargo, i % 16)), ship);
    for (uint32_t i = 0; i < VIEWERS; i++)
        tw_get_mut(bed.world, test_bed_join(&bed), tw_view)->focus = i % 2 ? ship : 0;

    double start_ns = 0;
    for (uint32_t tick = 0; tick < WARM_UP_TICKS + ticks; tick++) {
        start_ns = tick == WARM_UP_TICKS ? replication_ns(&bed) : start_ns;
        float angle = (float)tick / TEST_BED_TICK_RATE;
        tw_set(bed.world, ship, Spot, 30 * cosf(angle), 30 * sinf(angle));
        test_bed_step(&bed);
    }
    double ms = (replication_ns(&bed) - start_ns) / 1e6 / ticks;
    for (uint32_t i = 0; i < VIEWERS; i++)
        ms = test_bed_mirrored(&bed, i) == children + 1 ? ms : 0;
    test_bed_close(&bed);
    return ms;
}

/* Nanoseconds for each byte, from a client's welcome until it has every entity. */
static double time_join(uint32_t entities)
{
    test_bed bed;
    test_bed_open(&bed, INFINITY);
    for (uint32_t i = 0; i < entities; i++) {
        Spot at = random_spot(bed.world, sqrt(entities));
        tw_spawn(bed.world, TW_WITH(Spot, at.x, at.y));
    }
    test_bed_join(&bed);
    double start_ns = replication_ns(&bed);
    while (test_bed_mirrored(&bed, 0) < entities)
        test_bed_step(&bed);
    double ns = (replication_ns(&bed) - start_ns) / (double)bed.snapshot_bytes;
    test_bed_close(&bed);
    return ns;
}

typedef struct shot_times {
    double rewound_ms, present_ms; /* for each tick's shots */
    bool agree;
} shot_times;

static void drift(tw_chunk *chunk)
{
    Spot *at = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++)
        at[i].x += chunk->entities[i] % 2 ? 0.2F : -0.2F;
}

/* A search for no player rewinds to the last tick, so between ticks both searches find the same. */
static void fire_shots(tw_world *world, double side, shot_times *total)
{
    tw_search rays[SHOOTERS];
    for (uint32_t i = 0; i < SHOOTERS; i++) {
        Spot from = random_spot(world, side);
        double angle = tw_random_between(world, 0, 6.28);
        rays[i] = (tw_search){ .shape = TW_RAY,
                               .radius = 0.5,
                               .at = { from.x, from.y },
                               .to = { from.x + 100 * cos(angle), from.y + 100 * sin(angle) } };
    }
    tw_hit rewound[SHOOTERS] = { 0 }, present[SHOOTERS] = { 0 };
    uint64_t start_ns = thread_cpu_ns();
    for (uint32_t i = 0; i < SHOOTERS; i++)
        tw_rewind_search_sized(world, 0, &rays[i], sizeof rays[i], &rewound[i], 1);
    uint64_t middle_ns = thread_cpu_ns();
    for (uint32_t i = 0; i < SHOOTERS; i++)
        tw_spatial_search_sized(world, &rays[i], sizeof rays[i], &present[i], 1);
    total->present_ms += (double)(thread_cpu_ns() - middle_ns) / 1e6;
    total->rewound_ms += (double)(middle_ns - start_ns) / 1e6;
    for (uint32_t i = 0; i < SHOOTERS; i++)
        total->agree &= fabs(rewound[i].distance - present[i].distance) < 1e-6;
}

/* Rays of 100 m among moving targets, of which there is one in 100 square metres. */
static shot_times time_shots(uint32_t targets, uint32_t ticks)
{
    test_bed bed;
    test_bed_open(&bed, INFINITY);
    double side = 10 * sqrt(targets);
    for (uint32_t i = 0; i < targets; i++) {
        Spot at = random_spot(bed.world, side);
        tw_spawn(bed.world, TW_WITH(Spot, at.x, at.y), TW_WITH_TAG(Hittable));
    }
    tw_system_add(bed.world, drift, .terms = TW_TERMS(TW_WRITE(Spot)));
    shot_times total = { .agree = true };
    for (uint32_t tick = 0; tick < ticks; tick++) {
        test_bed_step(&bed);
        fire_shots(bed.world, side, &total);
    }
    test_bed_close(&bed);
    return (shot_times){ total.rewound_ms / ticks, total.present_ms / ticks, total.agree };
}

static bool run(const command *given, error *problem)
{
    double children_ms = time_children(given->children, given->ticks);
    double childless_ms = time_children(0, given->ticks);
    double small_ns = time_join(given->small_view), large_ns = time_join(given->large_view);
    shot_times shots = time_shots(given->targets, given->ticks);
    if (children_ms == 0)
        return error_fail(problem, "a viewer did not get all of the children");
    if (!shots.agree)
        return error_fail(problem, "a rewound search and the spatial index disagree");
    const figure figures[] = {
        { "children_ms_per_tick", children_ms },
        { "no_children_ms_per_tick", childless_ms },
        { "children_over_none", children_ms / childless_ms },
        { "large_join_ns_per_byte", large_ns },
        { "small_join_ns_per_byte", small_ns },
        { "large_join_over_small", large_ns / small_ns },
        { "rewound_shots_ms_per_tick", shots.rewound_ms },
        { "present_shots_ms_per_tick", shots.present_ms },
        { "rewound_over_present", shots.rewound_ms / shots.present_ms },
        { 0 },
    };
    return figures_print(figures, given->json, problem);
}

bool scaling_benchmark(int argc, char **argv, error *problem)
{
    command given = { 0 };
    const option_spec options[] = {
        { "children", "N", "Unchanging children of a fast parent", "5000", .count = &given.children,
          .min = 1, .max = 20000 },
        { "small-view", "N", "Entities that the first join receives", "20000",
          .count = &given.small_view, .min = 1, .max = 2e6 },
        { "large-view", "N", "Entities that the second join receives", "1000000",
          .count = &given.large_view, .min = 1, .max = 2e6 },
        { "targets", "N", "Rewound entities, among which 100 players shoot", "10000",
          .count = &given.targets, .min = 1, .max = 1e6 },
        { "ticks", "N", "Ticks to measure the children and the shots", "150", .count = &given.ticks,
          .min = 1, .max = 1e6 },
        { "json", .help = "Print one JSON object", .flag = &given.json },
        { 0 },
    };
    options_parse(
        &(program_spec){ .name = "tickwire-bench scaling",
                         .summary = "Times children, joins and rewinding in large worlds.",
                         .options = options },
        argc, argv);

    return run(&given, problem);
}
