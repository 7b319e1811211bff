/* Entities that come, change and go at awkward moments. */
#include "tests/replication/replication_game.h"

#include <math.h>

static test_client *ada;

static void open_game(void)
{
    game_open((tw_session_options){ .view_radius = 100 });
    ada = game_join();
}

TestSuite(lifetime, .init = open_game, .fini = game_close);

static tw_entity spawn_seen(void)
{
    tw_entity created = tw_spawn(world, TW_WITH(Health, 1));
    game_run_until_complete(ada);
    rig_run(game_rig, 2);
    return created;
}

static int32_t health_of(tw_entity entity)
{
    const Health *shown = tw_client_get(ada->mirror, entity, Health);
    cr_assert(shown);
    return shown->points;
}

static void step_and_lose(void)
{
    rig_set_outage(ada->client, RIG_DOWN, true);
    rig_step(game_rig);
    rig_set_outage(ada->client, RIG_DOWN, false);
}

static void set_delay_in_ticks(rig_direction direction, uint32_t ticks)
{
    rig_set_link(ada->client, direction,
                 &(link_conditions){ .delay_us = ticks * 1000000 / TICK_RATE });
}

Test(lifetime, an_entity_spawned_and_despawned_within_a_tick_is_never_sent)
{
    tw_despawn(world, tw_spawn(world, TW_WITH(Health, 1)));
    game_run_until_complete(ada);
    cr_assert_eq(ada->changes.count, 0);
    cr_assert_eq(count_seen(ada), 0);
}

Test(lifetime, a_component_removed_before_its_entity_is_sent_never_arrives)
{
    enum { COUNT = 500 };
    view_of(ada)->bytes_per_second = 2000;
    tw_entity all[COUNT];
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health), TW_WITH_TAG(Noise)), COUNT, all);
    rig_run(game_rig, 3);
    tw_entity waiting = 0;
    for (int i = 0; i < COUNT; i++)
        waiting = sees(ada, all[i]) ? waiting : all[i];
    cr_assert(waiting && count_seen(ada) > 0);

    tw_remove(world, waiting, Noise);
    game_run_until_complete(ada);
    cr_assert_str_eq(change_history(ada, waiting), "spawned +Health");
}

Test(lifetime, the_despawn_of_an_unseen_entity_sends_nothing)
{
    tw_entity far = tw_spawn(world, TW_WITH(Position, 500, 0));
    rig_run(game_rig, 3);
    uint64_t idle = bytes_in_last(ada, 1);
    tw_despawn(world, far);
    rig_step(game_rig);
    cr_assert_eq(bytes_in_last(ada, 1), idle);
    cr_assert_eq(ada->changes.count, 0);
}

Test(lifetime, an_update_in_flight_never_reaches_the_next_holder_of_the_slot)
{
    tw_entity former = spawn_seen();
    set_delay_in_ticks(RIG_DOWN, 6);
    tw_set(world, former, Health, 111);
    rig_step(game_rig);

    set_delay_in_ticks(RIG_DOWN, 0);
    tw_despawn(world, former);
    tw_entity next = tw_spawn(world, TW_WITH(Health, 2));
    cr_assert_eq((uint32_t)next, (uint32_t)former, "the test needs the slot to be reused");
    rig_run(game_rig, 10);
    cr_assert_str_eq(change_history(ada, former), "spawned +Health -Health despawned");
    cr_assert_str_eq(change_history(ada, next), "spawned +Health");
    cr_assert_eq(health_of(next), 2);
}

Test(lifetime, a_slot_reused_while_its_emptied_holder_is_leaving_gets_a_handle_of_its_own)
{
    tw_entity former = spawn_seen();
    tw_remove(world, former, Health);
    step_and_lose();
    tw_despawn(world, former);
    tw_entity next = tw_spawn(world, TW_WITH(Health, 2));
    cr_assert_eq((uint32_t)next, (uint32_t)former, "the test needs the slot to be reused");
    game_run_until_complete(ada);
    cr_assert_str_eq(change_history(ada, former), "spawned +Health -Health left");
    cr_assert_eq(health_of(next), 2);
}

Test(lifetime, a_lost_final_update_is_resent)
{
    tw_entity ball = tw_spawn(world, TW_WITH(Position, 0, 0));
    for (int tick = 1; tick <= 20; tick++) {
        tw_set(world, ball, Position, (float)tick, 0);
        rig_step(game_rig);
    }
    step_and_lose();
    rig_step(game_rig);
    cr_assert_gt(tw_client_get(ada->mirror, ball, Position)->x, 21, "it should have overshot");
    game_run_until_complete(ada);
    rig_run(game_rig, 100);
    cr_assert_float_eq(tw_client_get(ada->mirror, ball, Position)->x, 20, 0.01);
}

Test(lifetime, two_deltas_on_one_baseline_end_at_the_newer_in_either_order)
{
    for (uint32_t first_delay = 0; first_delay <= 3; first_delay += 3) {
        tw_entity entity = spawn_seen();
        rig_set_outage(ada->client, RIG_UP, true);
        set_delay_in_ticks(RIG_DOWN, first_delay);
        tw_set(world, entity, Health, 5000);
        rig_step(game_rig);
        set_delay_in_ticks(RIG_DOWN, 0);
        tw_set(world, entity, Health, 7000);
        rig_run(game_rig, 6);
        cr_assert_eq(health_of(entity), 7000);
        cr_assert_str_eq(change_history(ada, entity), first_delay
                                                          ? "spawned +Health ~Health"
                                                          : "spawned +Health ~Health ~Health");
        rig_set_outage(ada->client, RIG_UP, false);
    }
}

Test(lifetime, a_value_that_returns_to_its_baseline_is_sent_too)
{
    tw_entity entity = spawn_seen();
    rig_set_outage(ada->client, RIG_UP, true);
    tw_set(world, entity, Health, 2);
    rig_step(game_rig);
    cr_assert_eq(health_of(entity), 2);
    tw_set(world, entity, Health, 1);
    rig_step(game_rig);
    cr_assert_eq(health_of(entity), 1);
}

Test(lifetime, a_lost_packet_delays_only_what_it_carried)
{
    tw_entity unlucky = spawn_seen();
    tw_entity other = spawn_seen();
    tw_set(world, unlucky, Health, 2);
    step_and_lose();
    tw_set(world, other, Health, 3);
    rig_step(game_rig);
    cr_assert_eq(health_of(other), 3);
    cr_assert_eq(health_of(unlucky), 1);
    cr_assert_not(tw_client_get_status(ada->mirror)->complete);
    cr_assert_eq(game_run_until_complete(ada), 1);
    cr_assert_eq(health_of(unlucky), 2);
}

Test(lifetime, a_change_on_the_tick_of_leaving_is_not_sent_and_leaving_is_no_despawn)
{
    tw_entity leaver = tw_spawn(world, TW_WITH(Position, 0, 0), TW_WITH(Health, 1));
    tw_entity victim = spawn_seen();
    tw_set(world, leaver, Health, 2);
    tw_set(world, leaver, Position, 500, 0);
    tw_set(world, victim, Health, 0);
    tw_despawn(world, victim);
    game_run_until_complete(ada);
    cr_assert_str_eq(change_history(ada, leaver),
                     "spawned +Position +Health -Position -Health left");
    cr_assert_str_eq(change_history(ada, victim), "spawned +Health -Health despawned");
}

Test(lifetime, an_entity_hidden_and_shown_again_at_once_has_one_live_copy)
{
    enum { SAME_TICK, NEXT_TICK, REMOVAL_LOST };
    static const char *const histories[] = { "spawned +Health",
                                             "spawned +Health -Health left spawned +Health",
                                             "spawned +Health" };
    for (uint32_t way = SAME_TICK; way <= REMOVAL_LOST; way++) {
        tw_entity entity = spawn_seen();
        tw_set(world, entity, tw_visibility, .scope = TW_HIDDEN);
        if (way == NEXT_TICK)
            rig_step(game_rig);
        if (way == REMOVAL_LOST)
            step_and_lose();
        tw_remove(world, entity, tw_visibility);
        rig_run(game_rig, 5);
        cr_assert_str_eq(change_history(ada, entity), histories[way]);
        cr_assert_eq(count_seen(ada), way + 1);
    }
}

Test(lifetime, a_reference_that_comes_before_its_target_resolves_when_that_arrives)
{
    tw_entity target = tw_spawn(world, TW_WITH(Position, 99, 0), TW_WITH_TAG(BlockA));
    fill_randomly(tw_get_mut(world, target, BlockA), 1);
    tw_entity hunter = tw_spawn(world, TW_WITH(Position, 1, 0), TW_WITH(Target, target));
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), 5000, NULL);
    tw_set(world, target, tw_visibility, .importance = 0.1F);

    test_client *late = game_connect((rig_client_options){ 0 });
    while (!sees(late, hunter) && tw_world_tick(world) < 100)
        rig_step(game_rig);
    tw_entity named = tw_client_get(late->mirror, hunter, Target)->entity;
    cr_assert_null(tw_client_get(late->mirror, named, Position));
    game_run_until_complete(late);
    cr_assert_float_eq(tw_client_get(late->mirror, named, Position)->x, 99, 0.01);
    cr_assert_str_eq(change_history(late, hunter), "spawned +Position +Target");
}

/* The wire has 16 bits of the tick. */
Test(lifetime, a_change_applies_after_a_long_idle_and_across_the_wrap_of_the_tick)
{
    tw_entity idle = spawn_seen();
    tw_entity busy = spawn_seen();
    tw_entity longest = spawn_seen();
    rig_run(game_rig, 40000);
    tw_set(world, idle, Health, 2);
    rig_step(game_rig);
    cr_assert_eq(health_of(idle), 2);

    rig_run(game_rig, 65530 - (uint32_t)tw_world_tick(world));
    for (int32_t points = 10; points < 40; points++) {
        tw_set(world, busy, Health, points);
        rig_step(game_rig);
        cr_assert_eq(health_of(busy), points);
    }
    tw_set(world, longest, Health, 3);
    rig_step(game_rig);
    cr_assert_eq(health_of(longest), 3);
    cr_assert_eq(tw_client_get_status(ada->mirror)->tick, tw_world_tick(world));
}

Test(lifetime, an_idle_player_who_respawns_far_away_snaps_there)
{
    tw_set(world, ada->player, Position, 0, 0);
    rig_run(game_rig, 200);
    tw_set(world, ada->player, Position, 900, 0);
    tw_teleport(world, ada->player);
    for (int tick = 0; tick < 5; tick++) {
        rig_step(game_rig);
        cr_assert_float_eq(tw_client_get(ada->mirror, ada->player, Position)->x, 900, 0.01);
    }
    cr_assert_str_eq(change_history(ada, ada->player), "spawned +Position ~Position teleported");
}

Test(lifetime, a_teleport_counts_on_the_tick_of_becoming_private_to_a_new_owner)
{
    tw_entity loot = spawn_seen();
    tw_remove(world, loot, Health);
    tw_add(world, loot, Wallet);
    tw_set(world, loot, tw_owner, ada->player);
    tw_teleport(world, loot);
    game_run_until_complete(ada);
    cr_assert_str_eq(change_history(ada, loot), "spawned +Health -Health +Wallet teleported");
}

Test(lifetime, straight_motion_is_sent_twice_however_long_it_lasts)
{
    tw_entity bullet = tw_spawn(world, TW_WITH(Position, 0, 0));
    for (int tick = 0; tick < 90; tick++) {
        Position now = { 0.731F * (float)tick, -0.419F * (float)tick };
        tw_set(world, bullet, Position, now.x, now.y);
        rig_step(game_rig);
        const Position *shown = tw_client_get(ada->mirror, bullet, Position);
        cr_assert(fabsf(shown->x - now.x) <= 0.01F && fabsf(shown->y - now.y) <= 0.01F);
    }
    cr_assert_str_eq(change_history(ada, bullet), "spawned +Position ~Position");
}
