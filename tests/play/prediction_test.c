#include "tests/play/latency_game.h"

TestSuite(prediction, .fini = server_close);

static test_player *ann;
static Position drawn;
static float longest_step;

static void watch(test_player *self)
{
    const Position *now = tw_client_get(self->client, self->player, Position);
    longest_step = fmaxf(longest_step, hypotf(now->x - drawn.x, now->y - drawn.y));
    drawn = *now;
}

/* A new input on every tick, so that every late input causes a correction. */
static void vary_input(test_player *self)
{
    double time = status_of(self)->drawn_tick / 7;
    self->stick = (Stick){ .x = (float)sin(time), .y = (float)cos(1.3 * time) };
}

static void play(link_conditions link)
{
    server_open((tw_session_options){ 0 });
    ann = join_player((rig_client_options){ .link = link, .client.verify = true },
                      TW_INTERPOLATE | TW_PREDICT);
}

Test(prediction, nothing_is_corrected_on_a_clean_link)
{
    play(CLEAN_LINK);
    ann->each_frame = vary_input;
    run_seconds(60);
    cr_assert_gt(status_of(ann)->predicted, 59 * TICK_RATE);
    cr_assert_eq(status_of(ann)->corrections, 0);
    cr_assert_eq(ann->replays, 0);
    cr_assert(status_of(ann)->verified && !status_of(ann)->mismatches);
}

Test(prediction, few_ticks_are_corrected_on_a_bad_link)
{
    play(BAD_LINK);
    ann->each_frame = vary_input;
    run_seconds(300);
    double percent =
        100.0 * (double)status_of(ann)->corrections / (double)status_of(ann)->predicted;
    cr_log_info("%.2f%% corrected", percent);
    cr_assert_lt(percent, 1);
}

Test(prediction, the_player_moves_long_before_the_server_knows)
{
    play(CLEAN_LINK);
    run_seconds(2);
    ann->stick.x = 1;
    rig_run(server.rig, 2);
    cr_assert_eq(tw_get(server.world, ann->player, Position)->x, 0);
    cr_assert_gt(tw_client_get(ann->client, ann->player, Position)->x, 0.1);

    tw_client_set_mode(ann->client, TW_INTERPOLATE);
    cr_assert_eq(tw_client_get(ann->client, ann->player, Position)->x, 0);
}

Test(prediction, a_push_is_replayed_and_smoothed)
{
    play(CLEAN_LINK);
    run_seconds(2);
    ann->each_frame = watch;
    tw_get_mut(server.world, ann->player, Position)->y += 3;
    run_seconds(1.5);
    cr_assert(status_of(ann)->corrections == 1 && ann->replays >= 4);
    cr_assert_float_eq(drawn.y, 3, 0.001);
    cr_assert_lt(longest_step, 0.3);
}

Test(prediction, a_teleport_is_not_smoothed)
{
    play(CLEAN_LINK);
    run_seconds(2);
    ann->each_frame = watch;
    tw_set(server.world, ann->player, Position, 500, 0);
    tw_teleport(server.world, ann->player);
    run_seconds(0.3);
    cr_assert(drawn.x == 500 && longest_step == 500);
}

static void pin_player(void)
{
    tw_set(server.world, ann->player, Position, 0, 0);
}

/* The server then has no change to send. */
Test(prediction, a_player_that_the_server_holds_still_is_corrected)
{
    play(CLEAN_LINK);
    server.each_tick = pin_player;
    ann->stick.x = 1;
    run_seconds(3);
    cr_assert_lt(tw_client_get(ann->client, ann->player, Position)->x, 0.4 * PLAYER_SPEED);
    ann->stick.x = 0;
    run_seconds(2);
    cr_assert_float_eq(tw_client_get(ann->client, ann->player, Position)->x, 0, 0.001);
}

Test(prediction, prediction_follows_ownership)
{
    play(CLEAN_LINK);
    tw_entity cart = tw_spawn(server.world, TW_WITH(Position, 0, 7), TW_WITH_TAG(Stick));
    ann->stick.x = 1;
    run_seconds(1);
    cr_assert_null(tw_client_predicted(ann->client, cart, Position));

    tw_set(server.world, cart, tw_owner, ann->player);
    run_seconds(1);
    cr_assert_gt(tw_client_predicted(ann->client, cart, Position)->x,
                 tw_get(server.world, cart, Position)->x);
    cr_assert_eq(status_of(ann)->corrections, 0);

    tw_remove(server.world, cart, tw_owner);
    run_seconds(1);
    cr_assert_null(tw_client_predicted(ann->client, cart, Position));
}

Test(prediction, a_tight_budget_causes_no_correction)
{
    server_open((tw_session_options){ .bytes_per_second = 4000 });
    for (int i = 0; i < 3000; i++)
        tw_spawn(server.world, TW_WITH(Position, (float)i, 0), TW_WITH(Drift, 1, 0));
    ann = join_player((rig_client_options){ .link = CLEAN_LINK }, TW_INTERPOLATE | TW_PREDICT);
    ann->each_frame = vary_input;
    run_seconds(5);
    cr_assert(!status_of(ann)->complete && status_of(ann)->predicted > 100);
    cr_assert_eq(status_of(ann)->corrections, 0);
}

Test(prediction, an_owned_entity_without_input_is_not_predicted)
{
    play(CLEAN_LINK);
    tw_entity cart = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH(Drift, 0, 1),
                              TW_WITH(tw_owner, ann->player));
    ann->stick.x = 1;
    run_seconds(2);
    uint64_t corrections = status_of(ann)->corrections;
    run_seconds(2);
    cr_assert_eq(status_of(ann)->corrections, corrections);
    const Position *seen = tw_client_get(ann->client, cart, Position);
    cr_assert(seen->x == 0 && seen->y > 3);

    tw_remove(server.world, cart, Drift);
    for (uint32_t round = 0; round < 2; round++) {
        tw_add(server.world, cart, Stick);
        run_seconds(1);
        cr_assert_not_null(tw_client_predicted(ann->client, cart, Position));
        tw_remove(server.world, cart, Stick);
        run_seconds(1);
        cr_assert_null(tw_client_predicted(ann->client, cart, Position));
    }
}
