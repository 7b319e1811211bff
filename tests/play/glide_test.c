/* An entity that starts or stops being predicted moves between the two timelines without a jump. */
#include "tests/play/latency_game.h"

TestSuite(glide, .fini = server_close);

enum { FRAME_RATE = 200 };

/* How far a walking entity goes in a frame. The timelines are over forty of these apart. */
#define STRIDE ((float)PLAYER_SPEED / FRAME_RATE)

static test_player *ann;
static tw_entity cart;
static float drawn_x, least_step, longest_step;
static bool was_drawn;
static uint32_t jumps;

static void watch(test_player *self)
{
    tw_column all;
    tw_client_column(self->client, &Position_component, &all);
    float listed_x = NAN;
    for (uint32_t i = 0; i < all.count; i++)
        if (all.entities[i] == cart)
            listed_x = ((const Position *)all.values)[i].x;

    const Position *now = tw_client_get(self->client, cart, Position);
    cr_assert(now ? now->x == listed_x : isnan(listed_x));
    if (now && was_drawn) {
        least_step = fminf(least_step, now->x - drawn_x);
        longest_step = fmaxf(longest_step, fabsf(now->x - drawn_x));
        jumps += fabsf(now->x - drawn_x) > 10 * STRIDE;
    }
    was_drawn = now;
    drawn_x = now ? now->x : drawn_x;
}

static void forget_steps(void)
{
    least_step = longest_step = 0;
    jumps = 0;
}

/* The cart has been walking for a while, at a round trip of 120 ms. */
static void drive(uint32_t mode)
{
    server_open((tw_session_options){ .grace_seconds = 10 });
    ann = join_player(
        (rig_client_options){ .id = "ann", .link.delay_us = 60000, .frame_rate = FRAME_RATE },
        mode);
    cart = tw_spawn(server.world, TW_WITH(Position, 0, 7), TW_WITH_TAG(Stick),
                    TW_WITH(tw_owner, ann->player));
    ann->stick.x = 1;
    ann->each_frame = watch;
    run_seconds(3);
    forget_steps();
}

static void let_go(void)
{
    tw_remove(server.world, cart, tw_owner);
    tw_set(server.world, cart, Stick, .x = 0);
}

static float server_x(void)
{
    return tw_get(server.world, cart, Position)->x;
}

static void expect_smooth(void)
{
    cr_assert_lt(longest_step, 2.5 * STRIDE, "it moved by %g in a frame", longest_step);
}

Test(glide, a_moving_entity_that_loses_its_owner_slows_down_and_never_goes_back)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    let_go();
    tw_set(server.world, cart, Drift, PLAYER_SPEED, 0);
    run_seconds(0.7);
    expect_smooth();
    cr_assert_geq(least_step, -STRIDE / 10, "%g", least_step);
    double behind_ticks = (double)tw_world_tick(server.world) - status_of(ann)->drawn_tick;
    cr_assert_float_eq(drawn_x, server_x() - behind_ticks * PLAYER_SPEED / TICK_RATE, 0.02);
}

Test(glide, one_that_stops_glides_back_to_where_the_server_has_it)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    let_go();
    run_seconds(1);
    expect_smooth();
    cr_assert_float_eq(drawn_x, server_x(), 0.01);
}

Test(glide, one_that_gains_an_owner_catches_up_with_the_prediction)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    let_go();
    tw_set(server.world, cart, Drift, PLAYER_SPEED, 0);
    run_seconds(1);
    forget_steps();
    tw_remove(server.world, cart, Drift);
    tw_set(server.world, cart, tw_owner, ann->player);
    run_seconds(0.7);
    expect_smooth();
    cr_assert_geq(least_step, -STRIDE / 10, "%g", least_step);
    cr_assert_float_eq(drawn_x, tw_client_predicted(ann->client, cart, Position)->x,
                       (float)PLAYER_SPEED / TICK_RATE);
}

Test(glide, one_that_is_despawned_does_not_jump_before_it_goes)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    tw_despawn(server.world, cart);
    run_seconds(1);
    expect_smooth();
    cr_assert_not(was_drawn);
}

Test(glide, nor_does_one_that_loses_the_predicted_component)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    tw_remove(server.world, cart, Position);
    run_seconds(1);
    expect_smooth();
    cr_assert_not(was_drawn);
}

Test(glide, a_change_during_a_glide_starts_from_what_is_drawn)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    for (uint32_t ticks = 1; ticks < 12; ticks++) {
        tw_remove(server.world, cart, Stick);
        rig_run(server.rig, ticks);
        tw_add(server.world, cart, Stick);
        rig_run(server.rig, ticks);
    }
    expect_smooth();
}

Test(glide, a_resume_causes_no_jump)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    rig_resume(ann->connection);
    run_seconds(2);
    cr_assert_eq(status_of(ann)->welcomes, 2);
    cr_assert_eq(jumps, 0, "it moved by %g in a frame", longest_step);
}

Test(glide, without_interpolation_no_step_is_longer_than_a_tick)
{
    drive(TW_PREDICT);
    let_go();
    run_seconds(1);
    cr_assert_leq(longest_step, 1.1 * PLAYER_SPEED / TICK_RATE);
    cr_assert_float_eq(drawn_x, server_x(), 0.01);
}

Test(glide, a_teleport_near_the_change_is_one_jump)
{
    drive(TW_INTERPOLATE | TW_PREDICT);
    for (int lead = -3; lead <= 3; lead++) {
        forget_steps();
        for (int tick = -3; tick <= 3; tick++) {
            if (tick == 0)
                let_go();
            if (tick == lead) {
                tw_get_mut(server.world, cart, Position)->x += 500;
                tw_teleport(server.world, cart);
            }
            rig_step(server.rig);
        }
        run_seconds(1);
        cr_assert_eq(jumps, 1, "%u jumps with a teleport at tick %d", jumps, lead);
        cr_assert_float_eq(drawn_x, server_x(), 0.01);
        tw_set(server.world, cart, tw_owner, ann->player);
        run_seconds(1);
    }
}

Test(glide, an_interpolated_entity_moves_evenly_when_its_owner_changes)
{
    drive(TW_INTERPOLATE);
    let_go();
    tw_set(server.world, cart, Drift, PLAYER_SPEED, 0);
    run_seconds(1);
    expect_smooth();
}
