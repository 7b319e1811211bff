/* A game that ticks 60 times a second and sends 20 snapshots. */
#include "tests/play/latency_game.h"

TestSuite(snapshot_rate, .fini = server_close);

static test_player *ann;
static tw_entity target;
static uint32_t snapshots, frames;

static bool count_snapshots(void *context, rig_direction direction, const message *item)
{
    (void)context;
    snapshots += direction == RIG_DOWN && item->kind == MESSAGE_UNRELIABLE;
    return true;
}

/* It zigzags faster than the snapshots show. Its height is sent without a trajectory. */
static void zigzag(void)
{
    uint64_t tick = tw_world_tick(server.world);
    tw_set(server.world, target, Position, (float)(tick % 7), 20);
    tw_set(server.world, target, Look, .height = (float)tick);
}

static void play(link_conditions link, feature_set without_features)
{
    server_open((tw_session_options){ .tick_rate = 60, .snapshot_rate = 20 });
    target = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look), TW_WITH_TAG(Target));
    server.each_tick = zigzag;
    ann = join_player((rig_client_options){ .link = link,
                                            .client.verify = true,
                                            .tap = count_snapshots,
                                            .without_features = without_features },
                      TW_INTERPOLATE | TW_PREDICT);
    run_seconds(2);
}

Test(snapshot_rate, the_interval_is_the_longest_that_gives_the_rate)
{
    const uint32_t cases[][3] = { { 60, 20, 20 }, { 60, 25, 30 }, { 30, 90, 30 }, { 240, 5, 5 } };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        server_open((tw_session_options){ .tick_rate = cases[i][0], .snapshot_rate = cases[i][1] });
        ann = join_player((rig_client_options){ .tap = count_snapshots }, TW_INTERPOLATE);
        run_seconds(1);
        snapshots = 0;
        run_seconds(2);
        cr_assert_eq(snapshots, 2 * cases[i][2]);
        cr_assert_eq(status_of(ann)->late_inputs, 0);
        server_close();
        server.rig = NULL;
    }
}

static uint32_t wrong_frames;

static void check_height(test_player *self)
{
    frames++;
    wrong_frames += fabs(tw_client_get(self->client, target, Look)->height -
                         status_of(self)->drawn_tick) > 0.01;
}

Test(snapshot_rate, interpolation_has_a_snapshot_on_either_side)
{
    play(BAD_LINK, 0);
    ann->each_frame = check_height;
    run_seconds(30);
    cr_log_info("%u of %u frames wrong, %.0f ms behind", wrong_frames, frames,
                status_of(ann)->delay_ms);
    cr_assert(frames > 4000 && wrong_frames < frames / 50);
    cr_assert_lt(status_of(ann)->delay_ms, 140);
    cr_assert(status_of(ann)->verified && !status_of(ann)->mismatches);
}

static void vary_input(test_player *self)
{
    double time = status_of(self)->drawn_tick / 7;
    self->stick = (Stick){ .x = (float)sin(time), .y = (float)cos(1.3 * time) };
}

Test(snapshot_rate, every_tick_has_its_input_and_nothing_is_corrected)
{
    play(CLEAN_LINK, 0);
    ann->each_frame = vary_input;
    run_seconds(20);
    cr_assert_gt(status_of(ann)->predicted, 20 * 60);
    cr_assert_eq(status_of(ann)->late_inputs, 0);
    cr_assert_eq(status_of(ann)->corrections, 0);
}

static void aim_and_fire(test_player *self)
{
    const Position *seen = tw_client_get(self->client, target, Position);
    self->stick = (Stick){ .aim_x = seen->x, .aim_y = seen->y, .fire = ++frames % 20 == 0 };
}

Test(snapshot_rate, a_shot_hits_the_blend_that_was_drawn_and_not_the_ticks_between)
{
    play(CLEAN_LINK, 0);
    ann->each_frame = aim_and_fire;
    run_seconds(20);
    cr_assert_gt(server.shots, 100);
    cr_assert_geq(server.hits, 0.99 * server.shots, "%u of %u", server.hits, server.shots);
}

static void check_subjects(test_player *self)
{
    tw_column looks;
    tw_client_column(self->client, &Look_component, &looks);
    frames++;
    if (looks.count != 1 + self->notes.count)
        cr_assert_fail("%u entities after %u events", looks.count, self->notes.count);
}

Test(snapshot_rate, an_event_comes_in_the_same_frame_as_its_subject)
{
    play(CLEAN_LINK, FEATURES_ALL);
    ann->each_frame = check_subjects;
    for (uint32_t i = 0; i < 30; i++) {
        tw_send_seen(server.world, tw_spawn(server.world, TW_WITH_TAG(Look)), Note, .number = i);
        rig_run(server.rig, 1 + i % 4);
    }
    run_seconds(1);
    cr_assert_eq(ann->notes.count, 30);
}

Test(snapshot_rate, a_session_that_ends_between_snapshots_sends_its_last_tick)
{
    play(CLEAN_LINK, 0);
    while (tw_world_tick(server.world) % 3 != 0)
        rig_step(server.rig);
    uint64_t last_tick = tw_world_tick(server.world) + 1;
    tw_send_all(server.world, Note, .number = 7);
    tw_session_end(server.world, "over");
    rig_step(server.rig);
    rig_pause_server(server.rig, 1000000);
    cr_assert_eq(rig_state(ann->connection), TW_CLOSED);
    cr_assert(status_of(ann)->tick == last_tick && ann->notes.count == 1);
}
