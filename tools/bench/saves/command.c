/* tickwire-bench saves: how long a save delays a tick, compared with a plain copy of its bytes. */
#include "common/cli/clock.h"
#include "common/cli/options.h"
#include "server/saves/save.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/heap.h"

#include <stdio.h>

enum { ROUNDS = 21, TICK_RATE = 30 };

typedef struct Body {
    float position[3], velocity[3];
    tw_quat facing;
} Body;

typedef struct Vitals {
    int32_t health, mana;
    tw_entity target;
} Vitals;

typedef struct Purse {
    uint32_t coins[8];
} Purse;

static const tw_field body[] = { { TW_FIELD(Body, position) },
                                 { TW_FIELD(Body, velocity) },
                                 { TW_FIELD(Body, facing) } };
static const tw_field vitals[] = { { TW_FIELD(Vitals, health) },
                                   { TW_FIELD(Vitals, mana) },
                                   { TW_FIELD(Vitals, target), .as = TW_ENTITY } };
static const tw_field purse[] = { { TW_FIELD(Purse, coins) } };

static const tw_component Body_component = { TW_COMPONENT(Body, body) };
static const tw_component Vitals_component = { TW_COMPONENT(Vitals, vitals) };
static const tw_component Purse_component = { TW_COMPONENT(Purse, purse) };
static const tw_component Burning_component = { TW_TAG(Burning), .storage = TW_SPARSE };

static tw_world *empty_world(void)
{
    static const tw_component *const components[] = { &Body_component, &Vitals_component,
                                                      &Purse_component, &Burning_component, NULL };
    tw_world *world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
    heap_require(world);
    return world;
}

static tw_world *full_world(uint32_t count)
{
    tw_world *world = empty_world();
    tw_entity last = 0;
    for (uint32_t i = 0; i < count; i++) {
        float x = (float)tw_random_between(world, 0, 1000);
        tw_entity entity = tw_spawn(world, TW_WITH(Body, .position = { x }, .facing = { .w = 1 }),
                                    TW_WITH(Vitals, .health = 100, .target = last));
        char name[16];
        snprintf(name, sizeof name, "npc%u", i);
        if (i % 2)
            tw_set(world, entity, Purse, { i });
        if (i % 4 == 1)
            tw_set_parent(world, entity, last);
        if (i % 10 == 0)
            tw_add(world, entity, Burning);
        if (i % 100 == 0)
            tw_entity_set_name(world, entity, name);
        last = entity;
    }
    heap_require(!tw_world_error(world));
    return world;
}

/* Only the capture runs on the tick thread. */
enum phase { PREPARE, CAPTURE, COPY, CHECKSUM, RESTORE, PHASES };

static double lap_ms(uint64_t *mark_ns)
{
    uint64_t start_ns = *mark_ns;
    *mark_ns = clock_now_ns();
    return (double)(*mark_ns - start_ns) / 1e6;
}

/* Returns the size of the save, or 0. */
static uint32_t run_round(tw_world *world, double ms[PHASES][ROUNDS], int round, error *problem)
{
    save_bytes bytes = { 0 }, copy = { 0 };
    save_prepare(&copy, save_size_estimate(world));
    uint64_t mark_ns = clock_now_ns();
    save_prepare(&bytes, save_size_estimate(world));
    ms[PREPARE][round] = lap_ms(&mark_ns);
    if (!save_capture(world, &(save_label){ .game = "bench" }, &bytes, problem))
        return 0;
    ms[CAPTURE][round] = lap_ms(&mark_ns);
    uint32_t size = bytes.count;
    heap_require(array_reserve(&copy, size));
    memcpy(copy.items, bytes.items, copy.count = size);
    ms[COPY][round] = lap_ms(&mark_ns);
    save_finish(&copy);
    ms[CHECKSUM][round] = lap_ms(&mark_ns);
    array_free(&bytes);

    save opened;
    if (save_open(&opened, &copy, problem) != SAVE_VALID)
        return 0;
    tw_world *restored = empty_world();
    bool done = save_restore(&opened, restored, (save_listener){ 0 }, problem);
    ms[RESTORE][round] = lap_ms(&mark_ns);
    done = done && (tw_world_hash(restored) == tw_world_hash(world) ||
                    error_fail(problem, "the restored world differs"));
    tw_world_destroy(restored);
    save_close(&opened);
    return done ? size : 0;
}

static bool run(uint32_t entities, bool json, error *problem)
{
    tw_world *world = full_world(entities);
    double ms[PHASES][ROUNDS];
    uint32_t size = 1;
    for (int round = 0; size && round < ROUNDS; round++)
        size = run_round(world, ms, round, problem);
    tw_world_destroy(world);
    if (!size)
        return false;

    double median_ms[PHASES];
    for (int phase = 0; phase < PHASES; phase++)
        median_ms[phase] = figures_median(ms[phase], ROUNDS);
    double worst_ms = ms[CAPTURE][ROUNDS - 1]; /* they are sorted now */
    const figure figures[] = {
        { "entities", entities },
        { "bytes", size },
        { "capture_ms", median_ms[CAPTURE] },
        { "capture_worst_ms", worst_ms },
        { "worst_share_of_tick", worst_ms * TICK_RATE / 1000 },
        { "plain_copy_ms", median_ms[COPY] },
        { "capture_over_plain_copy", median_ms[CAPTURE] / median_ms[COPY] },
        { "prepare_ms", median_ms[PREPARE] },
        { "checksum_ms", median_ms[CHECKSUM] },
        { "restore_ms", median_ms[RESTORE] },
        { 0 },
    };
    return figures_print(figures, json, problem);
}

bool saves_benchmark(int argc, char **argv, error *problem)
{
    uint32_t entities = 0;
    bool json = false;
    const option_spec options[] = {
        { "entities", "N", "In the world", "100000", .count = &entities, .min = 1, .max = 1e7 },
        { "json", .help = "Print one JSON object", .flag = &json },
        { 0 },
    };
    options_parse(&(program_spec){ .name = "tickwire-bench saves",
                                   .summary = "Times saving and restoring a world.",
                                   .options = options },
                  argc, argv);

    return run(entities, json, problem);
}
