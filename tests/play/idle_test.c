/* A player who sees no change and does not steer costs few packets, and is ready to go on. */
#include "tests/play/latency_game.h"

TestSuite(idle, .fini = server_close);

static test_player *ann;
static tw_entity card;
static uint32_t packets;

static bool count_packets(void *context, rig_direction direction, const message *item)
{
    (void)context, (void)direction, (void)item;
    packets++;
    return true;
}

static void play(rig_client_options options)
{
    server_open((tw_session_options){ .view_radius = 100 });
    card = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look));
    options.tap = count_packets;
    ann = join_player(options, TW_INTERPOLATE | TW_PREDICT);
    ann->stick = (Stick){ 0 };
    run_seconds(3);
}

/* In both directions, as a share of a snapshot and a client packet in each tick. */
static double share_of_packets(double seconds)
{
    packets = 0;
    run_seconds(seconds);
    return packets / (2 * TICK_RATE * seconds);
}

Test(idle, it_costs_a_tenth_of_the_packets_whatever_moves_out_of_sight)
{
    play((rig_client_options){ .link = CLEAN_LINK, .secure = true });
    tw_spawn(server.world, TW_WITH(Position, 500, 0), TW_WITH(Drift, 1, 0));
    cr_assert_float_eq(share_of_packets(30), 0.1, 0.01);
    cr_assert(status_of(ann)->welcomes == 1 && status_of(ann)->complete);
    cr_assert_float_eq(status_of(ann)->round_trip_ms, 155, 25);
    const tw_connection *connection = tw_player_connection(server.world, ann->player);
    cr_assert(connection->late_inputs == 0 && !connection->input_missing);
}

Test(idle, a_client_without_the_feature_costs_a_sixth_unless_it_sends_inputs)
{
    play((rig_client_options){ .link = CLEAN_LINK, .without_features = FEATURES_ALL });
    cr_assert_float_eq(share_of_packets(5), 1, 0.01);
    rig_leave(ann->connection);
    rig_client *watcher =
        rig_join(server.rig, &(rig_client_options){ .link = CLEAN_LINK,
                                                    .tap = count_packets,
                                                    .without_features = FEATURES_ALL });
    run_seconds(3);
    cr_assert_float_eq(share_of_packets(30), 1.0 / 6, 0.01);
    cr_assert_eq(rig_state(watcher), TW_CONNECTED);
}

Test(idle, motion_along_a_trajectory_is_not_idle)
{
    play((rig_client_options){ .link = CLEAN_LINK });
    tw_set(server.world, card, Drift, 1, 0);
    run_seconds(1);
    cr_assert_gt(share_of_packets(5), 0.99);
    tw_set(server.world, card, Drift, 0, 0);
    run_seconds(1);
    cr_assert_lt(share_of_packets(5), 0.12);
}

static double last_drawn_tick;
static uint32_t uneven_frames;

static void check_clock(test_player *self)
{
    double step = status_of(self)->drawn_tick - last_drawn_tick;
    uneven_frames += last_drawn_tick > 0 && fabs(step * 144 / TICK_RATE - 1) > 0.1;
    last_drawn_tick = status_of(self)->drawn_tick;
}

Test(idle, the_clock_runs_evenly_and_the_first_input_is_on_time)
{
    play((rig_client_options){ .link = CLEAN_LINK });
    ann->each_frame = check_clock;
    for (uint32_t round = 0; round < 12; round++) {
        rig_run(server.rig, 2 * TICK_RATE + round);
        ann->stick.x = 1;
        rig_run(server.rig, 3);
        ann->stick.x = 0;
    }
    run_seconds(1);
    cr_assert_float_eq(tw_get(server.world, ann->player, Position)->x,
                       12 * 3.0 * PLAYER_SPEED / TICK_RATE, 0.7);
    cr_assert_eq(uneven_frames, 0);
    cr_assert(status_of(ann)->corrections == 0 && status_of(ann)->late_inputs == 0);
}

Test(idle, a_single_click_gets_through_a_bad_link)
{
    play((rig_client_options){ .link = BAD_LINK });
    for (uint32_t round = 0; round < 100; round++) {
        rig_run(server.rig, TICK_RATE + round % 10);
        tw_client_send_input(ann->client, &Stick_component, &(Stick){ .fire = true });
    }
    run_seconds(1);
    cr_assert_geq(server.shots, 99);
}

Test(idle, a_change_arrives_at_once_and_a_lost_one_soon_after)
{
    play((rig_client_options){ 0 });
    for (uint8_t round = 1; round <= 20; round++) {
        rig_run(server.rig, TICK_RATE + round);
        bool is_lost = round > 10;
        tw_set(server.world, card, Look, .frame = round);
        rig_set_outage(ann->connection, RIG_DOWN, is_lost);
        rig_step(server.rig);
        rig_set_outage(ann->connection, RIG_DOWN, false);
        rig_run(server.rig, is_lost ? 2 : 0);
        Look newest;
        cr_assert(tw_client_read_newest(ann->client, card, &Look_component, &newest));
        cr_assert_eq(newest.frame, round);
    }
}

static uint64_t raised_tick;

static void check_height(test_player *self)
{
    double expected = fmin(fmax(status_of(self)->drawn_tick + 1 - (double)raised_tick, 0), 1);
    if (fabs(tw_client_get(self->client, card, Look)->height - expected) > 1e-3)
        cr_assert_fail("wrong at tick %f", status_of(self)->drawn_tick);
}

Test(idle, a_change_is_blended_over_its_own_tick_only)
{
    play((rig_client_options){ .link = CLEAN_LINK });
    rig_run(server.rig, 5);
    raised_tick = tw_world_tick(server.world) + 1;
    tw_set(server.world, card, Look, .height = 1);
    ann->each_frame = check_height;
    run_seconds(1);
    cr_assert_eq(tw_client_get(ann->client, card, Look)->height, 1);
}
