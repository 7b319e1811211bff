/* Inputs and the clock that times them. */
#include "tests/play/latency_game.h"

TestSuite(input, .fini = server_close);

static test_player *ann;

static double late_percent_over(double seconds)
{
    uint64_t late = tw_player_connection(server.world, ann->player)->late_inputs;
    run_seconds(seconds);
    late = tw_player_connection(server.world, ann->player)->late_inputs - late;
    return 100.0 * (double)late / (seconds / tw_world_dt(server.world));
}

static void play(uint32_t tick_rate, rig_client_options options)
{
    server_open((tw_session_options){ .tick_rate = tick_rate });
    ann = join_player(options, TW_INTERPOLATE | TW_PREDICT);
}

Test(input, few_inputs_are_late_on_a_bad_link)
{
    play(30, (rig_client_options){ .link = BAD_LINK });
    double late = late_percent_over(300);
    cr_log_info("%.2f%% late, with a lead of %.0f ms", late, status_of(ann)->lead_ms);
    cr_assert_lt(late, 0.5);
    cr_assert_lt(status_of(ann)->lead_ms, 300);
    cr_assert_float_eq(status_of(ann)->round_trip_ms, 153, 15);
    cr_assert_float_eq(tw_player_connection(server.world, ann->player)->round_trip_ms, 153, 15);
}

Test(input, a_clean_link_has_no_late_inputs_and_a_lead_near_the_round_trip)
{
    play(60, (rig_client_options){ .link = CLEAN_LINK, .frame_rate = 60 });
    cr_assert_eq(late_percent_over(30), 0);
    cr_assert_lt(status_of(ann)->lead_ms, 150 + 2 * 17 + 5);
}

Test(input, at_15_hz_and_low_latency_inputs_are_on_time_and_late_ones_are_counted)
{
    play(15, (rig_client_options){ .link = { .delay_us = 200 } });
    cr_assert_eq(late_percent_over(30), 0);

    rig_set_outage(ann->connection, RIG_UP, true);
    rig_run(server.rig, 4);
    cr_assert(tw_player_connection(server.world, ann->player)->input_missing);
    rig_set_outage(ann->connection, RIG_UP, false);
    run_seconds(2);
    const tw_connection *seen = tw_player_connection(server.world, ann->player);
    cr_assert(seen->late_inputs >= 3 && seen->late_inputs <= 4 && !seen->input_missing);
    cr_assert_eq(status_of(ann)->late_inputs, seen->late_inputs);
}

Test(input, a_fast_or_slow_clock_does_not_change_a_players_speed)
{
    server_open((tw_session_options){ 0 });
    const double speeds[] = { 1.2, 1, 0.8 };
    test_player *runners[3];
    float start[3];
    for (int i = 0; i < 3; i++) {
        runners[i] = join_player((rig_client_options){ .link = BAD_LINK, .clock_speed = speeds[i] },
                                 TW_PREDICT);
        runners[i]->stick.x = 1;
    }
    run_seconds(10);
    for (int i = 0; i < 3; i++)
        start[i] = tw_get(server.world, runners[i]->player, Position)->x;
    ann = runners[0];
    cr_assert_lt(late_percent_over(20), 1);
    for (int i = 0; i < 3; i++)
        cr_assert_float_eq(tw_get(server.world, runners[i]->player, Position)->x - start[i],
                           20 * PLAYER_SPEED, 0.05);
}

Test(input, the_clock_follows_a_change_of_latency_either_way)
{
    play(30, (rig_client_options){ .link = { .delay_us = 15000 } });
    const uint32_t delays_us[] = { 120000, 15000 };
    for (int i = 0; i < 2; i++) {
        run_seconds(5);
        for (rig_direction direction = 0; direction < RIG_DIRECTIONS; direction++)
            rig_set_link(ann->connection, direction,
                         &(link_conditions){ .delay_us = delays_us[i] });
        run_seconds(2);
        cr_assert_eq(late_percent_over(30), 0);
        cr_assert_float_eq(status_of(ann)->lead_ms, 2e-3 * delays_us[i] + 30, 30);
    }
}

Test(input, clocks_realign_within_a_second_of_a_pause)
{
    play(30, (rig_client_options){ .link = CLEAN_LINK });
    run_seconds(20);
    double ahead = (double)(status_of(ann)->input_tick - status_of(ann)->tick);
    double behind = (double)status_of(ann)->tick - status_of(ann)->drawn_tick;
    rig_pause_server(server.rig, 5000000);
    run_seconds(1);
    cr_assert_float_eq((double)(status_of(ann)->input_tick - status_of(ann)->tick), ahead, 1.5);
    cr_assert_float_eq((double)status_of(ann)->tick - status_of(ann)->drawn_tick, behind, 1.5);
    cr_assert_eq(late_percent_over(5), 0);
}

static uint32_t frames, clicks;

static void click_periodically(test_player *self)
{
    self->stick.fire = ++frames % 37 == 0;
    clicks += self->stick.fire;
}

Test(input, a_click_shorter_than_a_tick_counts_once_even_if_packets_come_twice)
{
    play(30, (rig_client_options){ .link = { .delay_us = 75000, .duplication = 0.5 } });
    run_seconds(2);
    ann->each_frame = click_periodically;
    run_seconds(20);
    ann->each_frame = NULL;
    ann->stick.fire = false;
    run_seconds(1);
    cr_assert(clicks > 70 && server.shots == clicks, "%u of %u", server.shots, clicks);
}

Test(input, values_are_clamped_to_their_ranges)
{
    play(30, (rig_client_options){ 0 });
    ann->stick = (Stick){ .x = 50, .y = NAN, .aim_x = INFINITY };
    run_seconds(1);
    const Stick *stick = tw_get(server.world, ann->player, Stick);
    cr_assert(stick->x == 1 && stick->y == 0 && isfinite(stick->aim_x));
}

Test(input, the_last_input_repeats_for_half_a_second_and_then_becomes_zero)
{
    play(30, (rig_client_options){ 0 });
    ann->stick.x = 1;
    run_seconds(1);
    rig_set_stalled(ann->connection, true);
    run_seconds(0.4);
    cr_assert_eq(tw_get(server.world, ann->player, Stick)->x, 1);
    run_seconds(0.4);
    cr_assert_eq(tw_get(server.world, ann->player, Stick)->x, 0);
}
