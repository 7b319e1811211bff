#include "tests/play/yard.h"

TestSuite(rewind, .fini = yard_close);

static guest *ann;
static tw_entity target;

static void circle(void)
{
    double angle = (double)tw_world_tick(yard.world) / YARD_RATE * YARD_SPEED / 20;
    tw_set(yard.world, target, Position, (float)(20 * cos(angle)), (float)(20 * sin(angle)));
    tw_set(yard.world, target, Look, .height = (float)tw_world_tick(yard.world));
}

static void aim_and_fire(guest *self)
{
    static uint32_t frames;
    const Position *seen = tw_client_get(self->client, target, Position);
    self->stick = (Stick){ .aim_x = seen->x, .aim_y = seen->y, .fire = ++frames % 20 == 0 };
}

static void play(tw_session_options options, link_conditions link, uint32_t mode)
{
    yard_open(options);
    target = tw_spawn(yard.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look), TW_WITH_TAG(Target));
    yard.each_tick = circle;
    ann = yard_join((rig_client_options){ .link = link }, mode);
    yard_run(2);
}

Test(rewind, shots_at_what_is_drawn_hit_and_would_miss_without_it)
{
    play((tw_session_options){ 0 }, BAD_LINK, TW_INTERPOLATE | TW_PREDICT);
    ann->each_frame = aim_and_fire;
    yard_run(240);
    cr_log_info("of %u shots %u hit, and %u without rewinding", yard.shots, yard.hits,
                yard.hits_without_rewinding);
    cr_assert_gt(yard.shots, 1700);
    cr_assert_geq(yard.hits, 0.99 * yard.shots);
    cr_assert_lt(yard.hits_without_rewinding, 0.1 * yard.shots);
}

Test(rewind, it_works_for_a_client_that_does_not_interpolate)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, 0);
    ann->each_frame = aim_and_fire;
    yard_run(10);
    cr_assert(yard.shots > 60 && yard.hits == yard.shots);
}

static double ticks_behind(tw_entity player)
{
    Look seen;
    cr_assert(tw_rewind_get(yard.world, player, target, &Look_component, &seen));
    return (double)tw_world_tick(yard.world) + 1 - seen.height;
}

Test(rewind, it_goes_no_further_back_than_the_game_allows)
{
    play((tw_session_options){ .rewind_seconds = 0.125F }, CLEAN_LINK, TW_INTERPOLATE);
    cr_assert_float_eq(ticks_behind(ann->player), 0.125 * YARD_RATE, 0.001);
    cr_assert_float_eq(ticks_behind(0), 1, 0.001);
}

Test(rewind, one_who_has_teleported_or_gone_cannot_be_hit_where_they_were)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, TW_INTERPOLATE);
    tw_hit found;
    cr_assert_eq(tw_rewind_search(yard.world, ann->player, &found, 1, .radius = 21), 1);
    cr_assert(found.entity == target && fabs(found.distance - 20) < 0.01);

    tw_teleport(yard.world, target);
    cr_assert_eq(tw_rewind_search(yard.world, ann->player, &found, 1, .radius = 21), 0);
    yard_run(1);
    cr_assert_eq(tw_rewind_search(yard.world, ann->player, &found, 1, .radius = 21), 1);
    tw_despawn(yard.world, target);
    cr_assert_eq(tw_rewind_search(yard.world, ann->player, &found, 1, .radius = 21), 0);
}

Test(rewind, a_still_world_answers_as_the_spatial_index_does)
{
    yard_open((tw_session_options){ 0 });
    tw_world *world = yard.world;
    for (int i = 0; i < 300; i++) {
        tw_entity added = tw_spawn(world,
                                   TW_WITH(Position, (float)tw_random_between(world, -30, 30),
                                           (float)tw_random_between(world, -30, 30)),
                                   TW_WITH_TAG(Target));
        rig_step(yard.host);
        if (i % 3 == 0)
            tw_despawn(world, added);
    }
    for (int i = 0; i < 200; i++) {
        tw_search wanted = { .shape = i % 2 ? TW_RAY : TW_RADIUS,
                             .radius = 4,
                             .at = { tw_random_between(world, -30, 30), 3 },
                             .to = { 9, tw_random_between(world, -30, 30) } };
        tw_hit past[5], now[5];
        uint32_t count = tw_rewind_search_sized(world, 0, &wanted, sizeof wanted, past, 5);
        cr_assert_eq(count, tw_spatial_search_sized(world, &wanted, sizeof wanted, now, 5));
        for (uint32_t n = 0; wanted.shape == TW_RAY && n < count; n++)
            cr_assert_float_eq(past[n].distance, now[n].distance, 1e-9);
    }
}

Test(rewind, misuse_is_named)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, 0);
    Drift drift;
    cr_assert_not(tw_rewind_get(yard.world, ann->player, target, &Drift_component, &drift));
    cr_assert(strstr(tw_world_error(yard.world), "which Drift is not"));
    cr_assert_eq(tw_rewind_search(yard.world, ann->player, NULL, 0, .shape = TW_BOX), 0);
    cr_assert(strstr(tw_world_error(yard.world), "TW_RADIUS or TW_RAY"));
}
