#include "tests/play/latency_game.h"

TestSuite(interpolation, .fini = server_close);

static test_player *ann;
static tw_entity target;
static uint32_t frames;

static void play(link_conditions link)
{
    server_open((tw_session_options){ 0 });
    target = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look));
    ann = join_player((rig_client_options){ .link = link }, TW_INTERPOLATE);
    run_seconds(1);
}

static void watch_for(double seconds, void (*each_frame)(test_player *self))
{
    ann->each_frame = each_frame;
    run_seconds(seconds);
    ann->each_frame = NULL;
    cr_assert_gt(frames, 140 * seconds);
}

/* The height rises as the position does, but is sent anew on every tick. */
static void change_look(void)
{
    double tick = (double)tw_world_tick(server.world);
    tw_set(server.world, target, Look, .height = (float)(tick * PLAYER_SPEED / TICK_RATE),
           .angle = (float)(tick * 0.7),
           .turn = { .z = (float)sin(tick * 0.35), .w = (float)cos(tick * 0.35) },
           .frame = (uint8_t)(10 * (uint64_t)tick));
}

static uint32_t backwards, uneven;

static void check_steady_motion(test_player *self)
{
    static float before[2];
    const float now[] = { tw_client_get(self->client, target, Position)->x,
                          tw_client_get(self->client, target, Look)->height };
    for (int i = 0; frames && i < 2; i++) {
        backwards += now[i] < before[i];
        uneven += fabsf((now[i] - before[i]) * 144 / PLAYER_SPEED - 1) > 0.25;
    }
    memcpy(before, now, sizeof now);
    frames++;
}

Test(interpolation, a_steady_target_never_moves_backwards_and_seldom_unevenly)
{
    play(BAD_LINK);
    tw_set(server.world, target, Drift, PLAYER_SPEED, 0);
    server.each_tick = change_look;
    run_seconds(1);
    watch_for(120, check_steady_motion);
    cr_log_info("%u of %u frames uneven, %.0f ms behind", uneven, frames, status_of(ann)->delay_ms);
    cr_assert_eq(backwards, 0);
    cr_assert_lt(uneven, frames / 50);
}

static void check_exact_values(test_player *self)
{
    double tick = status_of(self)->drawn_tick;
    const Look *look = tw_client_get(self->client, target, Look);
    double turned = 2 * atan2f(look->turn.z, look->turn.w);
    frames++;
    if (fabs(look->height - tick * PLAYER_SPEED / TICK_RATE) > 0.001 || look->angle < 0 ||
        look->angle > FULL_TURN + 1e-6 ||
        fabs(remainder(look->angle - tick * 0.7, FULL_TURN)) > 0.002 ||
        fabs(remainder(turned - tick * 0.7, FULL_TURN)) > 0.005 ||
        look->frame != (uint8_t)(10 * (uint64_t)tick))
        cr_assert_fail("at tick %f: %f, %f, %f, %d", tick, look->height, look->angle, turned,
                       look->frame);
}

Test(interpolation, angles_and_rotations_go_the_short_way_and_whole_numbers_step)
{
    play(CLEAN_LINK);
    server.each_tick = change_look;
    run_seconds(1);
    watch_for(5, check_exact_values);
}

Test(interpolation, the_delay_follows_the_jitter)
{
    play(CLEAN_LINK);
    run_seconds(30);
    double steady_delay_ms = status_of(ann)->delay_ms;
    cr_assert_lt(steady_delay_ms, 45);
    rig_set_link(ann->connection, RIG_DOWN,
                 &(link_conditions){ .delay_us = 75000, .jitter_us = 15000 });
    run_seconds(5);
    cr_assert_gt(status_of(ann)->delay_ms, steady_delay_ms + 8);
}

static void check_snap(test_player *self)
{
    float x = tw_client_get(self->client, target, Position)->x;
    frames++;
    if (x != (self->changes[TW_TELEPORTED] ? 900 : 0))
        cr_assert_fail("it was drawn at %f", x);
}

Test(interpolation, an_idle_entity_that_teleports_snaps_to_its_new_position)
{
    play(BAD_LINK);
    run_seconds(20);
    tw_set(server.world, target, Position, 900, 0);
    tw_teleport(server.world, target);
    watch_for(2, check_snap);
    cr_assert_eq(ann->changes[TW_TELEPORTED], 1);
}

Test(interpolation, without_snapshots_motion_continues_for_a_quarter_of_a_second)
{
    play(CLEAN_LINK);
    tw_set(server.world, target, Drift, PLAYER_SPEED, 0);
    run_seconds(1);
    rig_set_outage(ann->connection, RIG_DOWN, true);
    run_seconds(3);
    Position newest;
    cr_assert(tw_client_read_newest(ann->client, target, &Position_component, &newest));
    cr_assert_float_eq(tw_client_get(ann->client, target, Position)->x - newest.x,
                       0.25 * PLAYER_SPEED, 0.02);
}

static uint64_t last_tick;

static void check_despawn_and_event(test_player *self)
{
    bool due = status_of(self)->drawn_tick >= (double)last_tick;
    frames++;
    if (due == (tw_client_get(self->client, target, Position) != NULL) || due != self->notes.count)
        cr_assert_fail("at tick %f", status_of(self)->drawn_tick);
}

Test(interpolation, a_despawn_and_an_event_wait_for_their_tick_to_be_drawn)
{
    play(CLEAN_LINK);
    last_tick = tw_world_tick(server.world) + 1;
    tw_despawn(server.world, target);
    tw_send_seen(server.world, target, Note, .number = 1);
    watch_for(1, check_despawn_and_event);
    cr_assert_eq(ann->notes.count, 1);
}

Test(interpolation, a_despawn_reports_the_last_position)
{
    play(CLEAN_LINK);
    for (uint32_t mode = 0; mode <= TW_INTERPOLATE; mode++) {
        tw_client_set_mode(ann->client, mode);
        target = tw_spawn(server.world, TW_WITH(Position, 0, 5), TW_WITH(Drift, 30, 0));
        run_seconds(1 + mode);
        Position last = *tw_get(server.world, target, Position);
        tw_despawn(server.world, target);
        run_seconds(1);
        cr_assert_float_eq(ann->last_removed.x, last.x, 0.011);
        cr_assert_float_eq(ann->last_removed.y, 5, 0.011);
    }
}

Test(interpolation, an_entity_despawned_during_an_outage_is_not_extrapolated_through_it)
{
    server_open((tw_session_options){ 0 });
    for (uint32_t mode = 0; mode <= TW_INTERPOLATE; mode++) {
        ann = join_player((rig_client_options){ .link = CLEAN_LINK, .id = mode ? "a" : "b" }, mode);
        target = tw_spawn(server.world, TW_WITH(Position, 0, 0), TW_WITH(Drift, 10, 0));
        run_seconds(2);
        rig_lose(ann->connection);
        float last = tw_get(server.world, target, Position)->x;
        tw_despawn(server.world, target);
        run_seconds(10);
        rig_resume(ann->connection);
        run_seconds(3);
        cr_assert_float_eq(ann->last_removed.x, last, 10 * 0.25);
    }
}

Test(interpolation, the_mode_can_be_changed_at_any_time)
{
    play(BAD_LINK);
    for (uint32_t i = 0; i < 300; i++) {
        tw_client_set_mode(ann->client, i / 7 % 4);
        if (i % 2)
            tw_despawn(server.world, target);
        else
            target = tw_spawn(server.world, TW_WITH_TAG(Position));
        rig_step(server.rig);
    }
    tw_client_set_mode(ann->client, 0);
    run_seconds(2);
    tw_column left;
    cr_assert(tw_client_column(ann->client, &Position_component, &left));
    cr_assert(left.count == 2 && ann->changes[TW_SPAWNED] - ann->changes[TW_DESPAWNED] == 2);
    cr_assert_eq(status_of(ann)->drawn_tick, (double)status_of(ann)->tick);
}
