/* The scenes game follows the rules that docs/performance.md gives. */
#include "tools/bench/replication/trial.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static session *game;
static frame before, now;
static message_batch inbox, outbox;

static void step(void)
{
    error problem;
    cr_assert(session_tick(game, 0, &inbox, &outbox, &problem), "%s", problem.text);
    frame spare = before;
    before = now;
    now = spare;
    frame_read_world(&now, session_world(game), INFINITY);
}

static bool open_scene(const char *scene_setting, const char *scale_setting, error *problem)
{
    const char *const settings[] = { scene_setting, scale_setting, NULL };
    game = session_create(&(session_config){ .game = &scenes_linear, settings }, problem);
    if (game)
        step();
    return game;
}

static void tear_down(void)
{
    if (game)
        session_destroy(game);
    array_free(&before.states);
    array_free(&now.states);
    message_batch_free(&outbox);
}

TestSuite(scenes, .fini = tear_down);

/* What one kind of entity did over some ticks. */
typedef struct movement_stats {
    double seen, spawned, straight, damaged; /* entities a tick */
    double slowest, fastest, min_x, max_x;
} movement_stats;

static void accumulate(movement_stats *sum, const entity_state *current,
                       const entity_state *previous, double tick_rate)
{
    sum->seen++;
    sum->spawned += !previous;
    sum->min_x = fmin(sum->min_x, current->position.x);
    sum->max_x = fmax(sum->max_x, current->position.x);
    if (!previous)
        return;
    double speed = hypotf(current->position.x - previous->position.x,
                          current->position.y - previous->position.y);
    double turn = fabs(remainder(current->heading.angle - previous->heading.angle, TURN));
    sum->fastest = fmax(sum->fastest, speed * tick_rate);
    sum->straight += turn < 1e-5;
    sum->damaged += current->health.hp != previous->health.hp;
    if (turn < 1e-5) /* so it did not bounce */
        sum->slowest = fmin(sum->slowest, speed * tick_rate);
}

static movement_stats measure(uint8_t kind, int ticks)
{
    movement_stats sum = { .slowest = INFINITY, .min_x = INFINITY };
    for (int tick = 0; tick < ticks; tick++) {
        step();
        for (const entity_state *current = now.states.items;
             current < now.states.items + now.states.count; current++)
            if (current->kind.kind == kind)
                accumulate(&sum, current, frame_find(&before, current->entity),
                           session_statistics(game).tick_rate);
    }
    sum.seen /= ticks;
    sum.spawned /= ticks;
    sum.straight /= ticks;
    sum.damaged /= ticks;
    return sum;
}

Test(scenes, wanderers_roam_within_the_walls_and_some_are_replaced)
{
    cr_assert(open_scene("scene=plaza", "scale=0.25", &(error){ 0 }));
    measure(KIND_WANDERER, 90);
    movement_stats seen = measure(KIND_WANDERER, 30);
    cr_assert_eq(seen.seen, 1000);
    cr_assert_eq(seen.spawned, 3);
    cr_assert_float_eq(seen.slowest, 2, 0.05);
    cr_assert_float_eq(seen.fastest, 8, 0.05);
    cr_assert_float_eq(seen.straight, 550, 60, "half, and those that have yet to pick a turn");
    cr_assert_float_eq(seen.damaged, 10, 2);
    cr_assert(seen.min_x >= 0 && seen.max_x <= 1000 && seen.max_x > 990);

    movement_stats props = measure(KIND_PROP, 2);
    cr_assert(props.seen == 1250 && props.fastest == 0);
}

Test(scenes, bullets_fly_for_two_seconds_and_keep_their_number)
{
    cr_assert(open_scene("scene=shooter", "scale=0.25", &(error){ 0 }));
    movement_stats early = measure(KIND_BULLET, 118);
    cr_assert(early.seen == 500 && early.spawned > 1 && early.spawned < 10);
    cr_assert_float_eq(early.slowest, 20, 0.2);
    cr_assert_float_eq(early.fastest, 40, 0.2);
    cr_assert(early.min_x >= 0 && early.max_x <= 100);
    cr_assert_gt(measure(KIND_BULLET, 1).spawned, 100, "all that are left of the first");
}

Test(scenes, in_jitter_nothing_moves_straight)
{
    cr_assert(open_scene("scene=jitter", "scale=0.1", &(error){ 0 }));
    cr_assert_lt(measure(KIND_WANDERER, 10).straight, 1);
}

Test(scenes, sleepers_lie_far_to_the_east)
{
    cr_assert(open_scene("scene=sleepy", "scale=0.01", &(error){ 0 }));
    cr_assert_eq(now.states.count, 9990);
    frame_read_world(&now, session_world(game), 200 + 999);
    cr_assert_eq(now.states.count, 90);
}

Test(scenes, an_unknown_scene_is_refused_with_the_known_ones)
{
    error problem;
    cr_assert_not(open_scene("scene=plasma", NULL, &problem));
    cr_assert(strstr(problem.text, "plasma") && strstr(problem.text, "shooter"), "%s",
              problem.text);
}
