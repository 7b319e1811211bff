#include "tests/play/latency_game.h"

TestSuite(rewind, .fini = server_close);

static test_player *ann;
static tw_entity target;

static void circle(void)
{
    double angle = (double)tw_world_tick(server.world) / TICK_RATE * PLAYER_SPEED / 20;
    tw_set(server.world, target, Position, (float)(20 * cos(angle)), (float)(20 * sin(angle)));
    tw_set(server.world, target, Look, .height = (float)tw_world_tick(server.world));
}

static void aim_and_fire(test_player *self)
{
    static uint32_t frames;
    const Position *seen = tw_client_get(self->client, target, Position);
    self->stick = (Stick){ .aim_x = seen->x, .aim_y = seen->y, .fire = ++frames % 20 == 0 };
}

static void play(tw_session_options options, link_conditions link, uint32_t mode)
{
    server_open(options);
    target = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH_TAG(Look), TW_WITH_TAG(Target));
    server.each_tick = circle;
    ann = join_player((rig_client_options){ .link = link }, mode);
    run_seconds(2);
}

Test(rewind, shots_at_the_drawn_position_hit_only_with_rewinding)
{
    play((tw_session_options){ 0 }, BAD_LINK, TW_INTERPOLATE | TW_PREDICT);
    ann->each_frame = aim_and_fire;
    run_seconds(240);
    cr_log_info("of %u shots %u hit, and %u without rewinding", server.shots, server.hits,
                server.hits_without_rewinding);
    cr_assert_gt(server.shots, 1700);
    cr_assert_geq(server.hits, 0.99 * server.shots);
    cr_assert_lt(server.hits_without_rewinding, 0.1 * server.shots);
}

Test(rewind, rewinding_works_for_a_client_that_does_not_interpolate)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, 0);
    ann->each_frame = aim_and_fire;
    run_seconds(10);
    cr_assert(server.shots > 60 && server.hits == server.shots);
}

static double ticks_behind(tw_entity player)
{
    Look seen;
    cr_assert(tw_rewind_get(server.world, player, target, &Look_component, &seen));
    return (double)tw_world_tick(server.world) + 1 - seen.height;
}

Test(rewind, rewinding_goes_no_further_back_than_the_game_allows)
{
    play((tw_session_options){ .rewind_seconds = 0.125F }, CLEAN_LINK, TW_INTERPOLATE);
    cr_assert_float_eq(ticks_behind(ann->player), 0.125 * TICK_RATE, 0.001);
    cr_assert_float_eq(ticks_behind(0), 1, 0.001);
}

Test(rewind, a_teleported_or_despawned_entity_cannot_be_hit_at_its_old_position)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, TW_INTERPOLATE);
    tw_hit found;
    cr_assert_eq(tw_rewind_search(server.world, ann->player, &found, 1, .radius = 21), 1);
    cr_assert(found.entity == target && fabs(found.distance - 20) < 0.01);

    tw_teleport(server.world, target);
    cr_assert_eq(tw_rewind_search(server.world, ann->player, &found, 1, .radius = 21), 0);
    run_seconds(1);
    cr_assert_eq(tw_rewind_search(server.world, ann->player, &found, 1, .radius = 21), 1);
    tw_despawn(server.world, target);
    cr_assert_eq(tw_rewind_search(server.world, ann->player, &found, 1, .radius = 21), 0);
}

Test(rewind, a_still_world_answers_as_the_spatial_index_does)
{
    server_open((tw_session_options){ 0 });
    tw_world *world = server.world;
    for (int i = 0; i < 300; i++) {
        tw_entity added = tw_spawn(world,
                                   TW_WITH(Position, (float)tw_random_between(world, -30, 30),
                                           (float)tw_random_between(world, -30, 30)),
                                   TW_WITH_TAG(Target));
        rig_step(server.rig);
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

enum { SWARM = 400 };
static tw_entity swarm[SWARM];

/* Most drift. Some jump, teleport, are replaced, share one point, or go very far. */
static void stir_swarm(void)
{
    tw_world *world = server.world;
    for (int i = 0; i < SWARM; i++) {
        double fate = tw_random_between(world, 0, 100);
        float x = (float)tw_random_between(world, -40, 40);
        float y = (float)tw_random_between(world, -40, 40);
        if (!swarm[i] || fate < 1) {
            if (swarm[i])
                tw_despawn(world, swarm[i]);
            swarm[i] =
                tw_spawn(world, TW_WITH(Position, x, y), TW_WITH(Drift, y, x), TW_WITH_TAG(Target));
        } else if (fate < 4 || i < 50) {
            tw_set(world, swarm[i], Position, i < 50 ? 5 : fate < 1.2 ? 1e9F : x, i < 50 ? 5 : y);
            if (fate > 3 && fate < 4)
                tw_teleport(world, swarm[i]);
        }
    }
}

/* From the line, by way of tw_rewind_get. Infinite if the player saw no such entity. */
static double distance_aside(tw_entity player, tw_entity entity, const tw_search *line)
{
    Position at;
    if (!tw_rewind_get(server.world, player, entity, &Position_component, &at))
        return INFINITY;
    double x = at.x - line->at[0], y = at.y - line->at[1];
    double dx = line->shape == TW_RAY ? line->to[0] - line->at[0] : 0;
    double dy = line->shape == TW_RAY ? line->to[1] - line->at[1] : 0;
    double part =
        dx != 0 || dy != 0 ? fmin(fmax((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1) : 0;
    return hypot(x - part * dx, y - part * dy);
}

/* Returns the count of hits. */
static uint32_t compare_with_scan(tw_entity player, const tw_search *wanted)
{
    tw_hit hits[SWARM + 1];
    uint32_t count =
        tw_rewind_search_sized(server.world, player, wanted, sizeof *wanted, hits, COUNT_OF(hits));
    for (uint32_t n = 1; n < count; n++)
        if (hits[n - 1].distance > hits[n].distance)
            cr_assert_fail("hit %u is out of order", n);
    for (int i = 0; i < SWARM; i++) {
        uint32_t found = 0;
        for (uint32_t n = 0; n < count; n++)
            found += hits[n].entity == swarm[i];
        double beyond = distance_aside(player, swarm[i], wanted) - wanted->radius;
        if (found > 1 || (found ? beyond > 1e-3 : beyond < -1e-3))
            cr_assert_fail("found %u times, at %g beyond the radius", found, beyond);
    }
    return count;
}

Test(rewind, a_search_finds_what_reading_every_entity_finds)
{
    server_open((tw_session_options){ 0 });
    tw_entity players[] = {
        0,
        join_player((rig_client_options){ .link = BAD_LINK }, TW_INTERPOLATE)->player,
        join_player((rig_client_options){ .link = CLEAN_LINK }, 0)->player,
    };
    uint32_t hits = 0;
    for (uint32_t i = 0; i < 600; i++) {
        if (i % 10 == 0) {
            stir_swarm();
            rig_step(server.rig);
        }
        tw_search wanted = { .shape = i % 4 ? TW_RAY : TW_RADIUS, .radius = i % 7 ? 1.5 : 12 };
        for (int axis = 0; axis < 2; axis++) {
            wanted.at[axis] = tw_random_between(server.world, -40, 40);
            if (wanted.shape == TW_RAY)
                wanted.to[axis] = i % 5 == (uint32_t)axis
                                      ? wanted.at[axis]
                                      : tw_random_between(server.world, -40, 40);
        }
        hits += compare_with_scan(players[i % COUNT_OF(players)], &wanted);
    }
    cr_assert_gt(hits, 3000);
}

Test(rewind, misuse_gives_a_specific_error)
{
    play((tw_session_options){ 0 }, CLEAN_LINK, 0);
    Drift drift;
    cr_assert_not(tw_rewind_get(server.world, ann->player, target, &Drift_component, &drift));
    cr_assert(strstr(tw_world_error(server.world), "which Drift is not"));
    cr_assert_eq(tw_rewind_search(server.world, ann->player, NULL, 0, .shape = TW_BOX), 0);
    cr_assert(strstr(tw_world_error(server.world), "TW_RADIUS or TW_RAY"));
}
