/* What moving values cost, and that they keep their precision however they are fitted. */
#include "common/base/random.h"
#include "tests/replication/replication_game.h"

#include <math.h>

TestSuite(motion, .fini = game_close);

enum { ROUND_TRIP_TICKS = 6 };

static test_client *join_far_away(feature_set without_features)
{
    test_client *client = game_connect((rig_client_options){
        .link.delay_us = ROUND_TRIP_TICKS * 1000000 / TICK_RATE / 2,
        .without_features = without_features,
    });
    game_run_until_complete(client);
    return client;
}

static void fly(tw_entity entity, uint32_t ticks)
{
    while (ticks--) {
        Position at = *tw_get(world, entity, Position);
        tw_set(world, entity, Position, at.x + 0.25F, at.y - 0.125F);
        rig_step(game_rig);
    }
}

static tw_entity spawn_bullet(void)
{
    tw_entity bullet = tw_spawn(world, TW_WITH(Position, 5, 5), TW_WITH(Noise, 1.0 / 3));
    rig_step(game_rig);
    return bullet;
}

Test(motion, a_spawn_is_sent_once_and_then_only_its_rate)
{
    game_open((tw_session_options){ 0 });
    test_client *ada = join_far_away(0);
    fly(spawn_bullet(), 3 * ROUND_TRIP_TICKS);
    cr_assert_eq(rig_bytes_of(game_rig, "Noise"), sizeof(Noise));
    cr_assert_eq(count_seen(ada), 1);
}

static bool drop_all(test_client *self, const message *packet)
{
    (void)self, (void)packet;
    return false;
}

static tw_entity lose_spawn(test_client *client)
{
    client->filter = drop_all;
    tw_entity bullet = spawn_bullet();
    client->filter = NULL;
    return bullet;
}

Test(motion, a_lost_spawn_is_sent_again_and_its_rate_disturbs_no_other_record)
{
    game_open((tw_session_options){ 0 });
    test_client *ada = join_far_away(0);
    tw_entity bullet = lose_spawn(ada), later = tw_spawn(world, TW_WITH(Health, 7));
    fly(bullet, ROUND_TRIP_TICKS / 2 + 1);
    cr_assert(sees(ada, later) && !sees(ada, bullet));
    cr_assert_not(tw_client_get_status(ada->mirror)->complete);
    fly(bullet, 2 * ROUND_TRIP_TICKS);
    cr_assert(sees(ada, bullet) && tw_client_get_status(ada->mirror)->complete);
}

Test(motion, any_change_but_motion_brings_an_entity_whose_spawn_was_lost)
{
    game_open((tw_session_options){ 0 });
    test_client *ada = join_far_away(0);
    tw_entity bullet = lose_spawn(ada);
    tw_set(world, bullet, Noise, 2);
    fly(bullet, ROUND_TRIP_TICKS / 2 + 1);
    cr_assert(sees(ada, bullet));
}

Test(motion, lines_are_given_up_for_noise_and_taken_up_again_after_it)
{
    game_open((tw_session_options){ 0 });
    join_far_away(0);
    tw_entity shaky = spawn_bullet();
    uint64_t random = 1, before = rig_bytes_of(game_rig, "Position");
    for (int tick = 0; tick < 100; tick++) {
        tw_set(world, shaky, Position, (float)random_between(&random, 5, 5.1), 5);
        rig_step(game_rig);
    }
    cr_assert_lt(rig_bytes_of(game_rig, "Position") - before, 2 * 100);

    fly(shaky, 2 * TICK_RATE);
    before = rig_bytes_of(game_rig, "Position");
    fly(shaky, 2 * TICK_RATE);
    cr_assert_eq(rig_bytes_of(game_rig, "Position"), before);
}

/* Floats there are from a fifth of the precision to three times it apart. */
Test(motion, far_from_the_origin_a_value_keeps_its_precision_across_each_power_of_two)
{
    game_open((tw_session_options){ 0 });
    test_client *ada = game_join();
    for (int power = 15; power <= 18; power++) {
        tw_entity flyer = tw_spawn(world, TW_WITH(Position, 0, 0));
        for (int tick = 0; tick < 200; tick++) {
            double offset = 0.1 * sin(tick / 7.0), curve = 3 * sin(tick / 5.0);
            Position at = { (float)(ldexp(1, power) + offset),
                            (float)(ldexp(-1.3, power) + curve) };
            tw_set(world, flyer, Position, at.x, at.y);
            rig_step(game_rig);
            const Position *shown = tw_client_get(ada->mirror, flyer, Position);
            cr_assert(fabsf(shown->x - at.x) <= 0.01 && fabsf(shown->y - at.y) <= 0.01,
                      "2^%d, tick %d", power, tick);
        }
    }
}

typedef struct Pose {
    tw_quat rotation;
} Pose;

static const tw_field pose_fields[] = { { TW_FIELD(Pose, rotation), .precision = 0.001 } };
static const tw_component Pose_component = { TW_COMPONENT(Pose, pose_fields), .sync = TW_SYNC_ALL };

static uint64_t bytes_of_spinning(feature_set without_features)
{
    game_open_with((const tw_component *[]){ &Pose_component, NULL }, (rig_options){ 0 });
    join_far_away(without_features);
    tw_entity wheel = tw_spawn(world, TW_WITH_TAG(Pose));
    for (int tick = 0; tick < 300; tick++) {
        float half = (float)tick / 40;
        tw_set(world, wheel, Pose,
               { 0.48F * sinf(half), 0.6F * sinf(half), 0.64F * sinf(half), cosf(half) });
        rig_step(game_rig);
    }
    return rig_bytes_of(game_rig, "Pose");
}

Test(motion, a_steady_spin_costs_half_of_what_whole_rotations_do)
{
    uint64_t whole = bytes_of_spinning(FEATURES_ALL);
    game_close();
    uint64_t deltas = bytes_of_spinning(0);
    cr_assert_lt(deltas, whole * 11 / 20, "%lu of %lu", deltas, whole);
}
