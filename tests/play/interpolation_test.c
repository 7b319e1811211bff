#include "tests/play/yard.h"

TestSuite(interpolation, .fini = yard_close);

static guest *ann;
static tw_entity thing;
static uint32_t frames;

static void play(link_conditions link)
{
    yard_open((tw_session_options){ 0 });
    thing = tw_spawn(yard.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look));
    ann = yard_join((rig_client_options){ .link = link }, TW_INTERPOLATE);
    yard_run(1);
}

static void watch_for(double seconds, void (*each_frame)(guest *self))
{
    ann->each_frame = each_frame;
    yard_run(seconds);
    ann->each_frame = NULL;
    cr_assert_gt(frames, 140 * seconds);
}

/* The height rises as the position does, but is sent anew on every tick. */
static void change_look(void)
{
    double tick = (double)tw_world_tick(yard.world);
    tw_set(yard.world, thing, Look, .height = (float)(tick * YARD_SPEED / YARD_RATE),
           .angle = (float)(tick * 0.7),
           .turn = { .z = (float)sin(tick * 0.35), .w = (float)cos(tick * 0.35) },
           .frame = (uint8_t)(10 * (uint64_t)tick));
}

static uint32_t backwards, uneven;

static void see_that_it_goes_on(guest *self)
{
    static float before[2];
    const float now[] = { tw_client_get(self->client, thing, Position)->x,
                          tw_client_get(self->client, thing, Look)->height };
    for (int i = 0; frames && i < 2; i++) {
        backwards += now[i] < before[i];
        uneven += fabsf((now[i] - before[i]) * 144 / YARD_SPEED - 1) > 0.25;
    }
    memcpy(before, now, sizeof now);
    frames++;
}

Test(interpolation, a_steady_target_never_moves_backwards_and_seldom_unevenly)
{
    play(BAD_LINK);
    tw_set(yard.world, thing, Drift, YARD_SPEED, 0);
    yard.each_tick = change_look;
    yard_run(1);
    watch_for(120, see_that_it_goes_on);
    cr_log_info("%u of %u frames uneven, %.0f ms behind", uneven, frames, status_of(ann)->delay_ms);
    cr_assert_eq(backwards, 0);
    cr_assert_lt(uneven, frames / 50);
}

static void compare_with_the_truth(guest *self)
{
    double tick = status_of(self)->drawn_tick;
    const Look *look = tw_client_get(self->client, thing, Look);
    double turned = 2 * atan2f(look->turn.z, look->turn.w);
    frames++;
    if (fabs(look->height - tick * YARD_SPEED / YARD_RATE) > 0.001 || look->angle < 0 ||
        look->angle > YARD_TURN + 1e-6 ||
        fabs(remainder(look->angle - tick * 0.7, YARD_TURN)) > 0.002 ||
        fabs(remainder(turned - tick * 0.7, YARD_TURN)) > 0.005 ||
        look->frame != (uint8_t)(10 * (uint64_t)tick))
        cr_assert_fail("at tick %f: %f, %f, %f, %d", tick, look->height, look->angle, turned,
                       look->frame);
}

Test(interpolation, angles_and_rotations_go_the_short_way_and_whole_numbers_step)
{
    play(CLEAN_LINK);
    yard.each_tick = change_look;
    yard_run(1);
    watch_for(5, compare_with_the_truth);
}

Test(interpolation, the_delay_follows_the_jitter)
{
    play(CLEAN_LINK);
    yard_run(30);
    double calm = status_of(ann)->delay_ms;
    cr_assert_lt(calm, 45);
    rig_set_link(ann->line, RIG_DOWN, &(link_conditions){ .delay_us = 75000, .jitter_us = 15000 });
    yard_run(5);
    cr_assert_gt(status_of(ann)->delay_ms, calm + 8);
}

static void see_that_it_snaps(guest *self)
{
    float x = tw_client_get(self->client, thing, Position)->x;
    frames++;
    if (x != (self->changes[TW_TELEPORTED] ? 900 : 0))
        cr_assert_fail("it was drawn at %f", x);
}

Test(interpolation, one_who_stood_idle_and_respawns_far_away_snaps_there)
{
    play(BAD_LINK);
    yard_run(20);
    tw_set(yard.world, thing, Position, 900, 0);
    tw_teleport(yard.world, thing);
    watch_for(2, see_that_it_snaps);
    cr_assert_eq(ann->changes[TW_TELEPORTED], 1);
}

Test(interpolation, without_news_motion_goes_on_for_a_quarter_of_a_second)
{
    play(CLEAN_LINK);
    tw_set(yard.world, thing, Drift, YARD_SPEED, 0);
    yard_run(1);
    rig_set_outage(ann->line, RIG_DOWN, true);
    yard_run(3);
    Position newest;
    cr_assert(tw_client_read_newest(ann->client, thing, &Position_component, &newest));
    cr_assert_float_eq(tw_client_get(ann->client, thing, Position)->x - newest.x, 0.25 * YARD_SPEED,
                       0.02);
}

static uint64_t last_tick;

static void see_that_it_goes_with_its_note(guest *self)
{
    bool due = status_of(self)->drawn_tick >= (double)last_tick;
    frames++;
    if (due == (tw_client_get(self->client, thing, Position) != NULL) || due != self->notes.count)
        cr_assert_fail("at tick %f", status_of(self)->drawn_tick);
}

Test(interpolation, a_despawn_and_an_event_wait_for_their_tick_to_be_drawn)
{
    play(CLEAN_LINK);
    last_tick = tw_world_tick(yard.world) + 1;
    tw_despawn(yard.world, thing);
    tw_send_seen(yard.world, thing, Note, .number = 1);
    watch_for(1, see_that_it_goes_with_its_note);
    cr_assert_eq(ann->notes.count, 1);
}

Test(interpolation, a_despawn_says_where_the_entity_had_got_to)
{
    play(CLEAN_LINK);
    for (uint32_t mode = 0; mode <= TW_INTERPOLATE; mode++) {
        tw_client_set_mode(ann->client, mode);
        thing = tw_spawn(yard.world, TW_WITH(Position, 0, 5), TW_WITH(Drift, 30, 0));
        yard_run(1 + mode);
        Position last = *tw_get(yard.world, thing, Position);
        tw_despawn(yard.world, thing);
        yard_run(1);
        cr_assert_float_eq(ann->last_removed.x, last.x, 0.011);
        cr_assert_float_eq(ann->last_removed.y, 5, 0.011);
    }
}

Test(interpolation, what_went_during_an_outage_does_not_run_on_through_it)
{
    yard_open((tw_session_options){ 0 });
    for (uint32_t mode = 0; mode <= TW_INTERPOLATE; mode++) {
        ann = yard_join((rig_client_options){ .link = CLEAN_LINK, .id = mode ? "a" : "b" }, mode);
        thing = tw_spawn(yard.world, TW_WITH(Position, 0, 0), TW_WITH(Drift, 10, 0));
        yard_run(2);
        rig_lose(ann->line);
        float last = tw_get(yard.world, thing, Position)->x;
        tw_despawn(yard.world, thing);
        yard_run(10);
        rig_resume(ann->line);
        yard_run(3);
        cr_assert_float_eq(ann->last_removed.x, last, 10 * 0.25);
    }
}

Test(interpolation, it_can_be_switched_off_and_on_at_any_time)
{
    play(BAD_LINK);
    for (uint32_t i = 0; i < 300; i++) {
        tw_client_set_mode(ann->client, i / 7 % 4);
        if (i % 2)
            tw_despawn(yard.world, thing);
        else
            thing = tw_spawn(yard.world, TW_WITH_TAG(Position));
        rig_step(yard.host);
    }
    tw_client_set_mode(ann->client, 0);
    yard_run(2);
    tw_column left;
    cr_assert(tw_client_column(ann->client, &Position_component, &left));
    cr_assert(left.count == 2 && ann->changes[TW_SPAWNED] - ann->changes[TW_DESPAWNED] == 2);
    cr_assert_eq(status_of(ann)->drawn_tick, (double)status_of(ann)->tick);
}
