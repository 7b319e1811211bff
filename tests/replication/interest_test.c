/* Who sees what. The view radius is 100 and the cell 50, so nothing is seen from beyond 112.5. */
#include "tests/replication/replication_game.h"

#include <math.h>

static test_client *ada, *bob;

static void open_game(void)
{
    game_open((tw_session_options){ .view_radius = 100 });
    ada = game_join();
    bob = game_join();
}

TestSuite(interest, .init = open_game, .fini = game_close);

static tw_entity spawn_at(float x)
{
    return tw_spawn(world, TW_WITH(Position, x, 0));
}

static tw_entity spawn_child(tw_entity parent)
{
    tw_entity child = tw_spawn(world, TW_WITH(Health, 1));
    tw_set_parent(world, child, parent);
    return child;
}

/* After one more tick. */
static const char *who_sees(tw_entity entity)
{
    rig_step(game_rig);
    return sees(ada, entity)   ? (sees(bob, entity) ? "both" : "ada")
           : sees(bob, entity) ? "bob"
                               : "nobody";
}

#define ASSERT_SEEN_BY(entity, expected)       \
    do {                                       \
        const char *actual = who_sees(entity); \
        cr_assert_str_eq(actual, expected);    \
    } while (0)

Test(interest, a_slow_entity_is_seen_within_the_radius_and_never_a_quarter_cell_beyond)
{
    tw_entity slow = spawn_at(130);
    for (int step = -400; step <= 400; step++) {
        float x = 90 + fabsf((float)step) / 10;
        tw_set(world, slow, Position, x, 0);
        rig_step(game_rig);
        cr_assert(sees(ada, slow) ? x <= 112.5F : x > 100, "at %g", x);
    }
}

Test(interest, an_entity_that_oscillates_on_the_edge_does_not_flicker)
{
    for (int edge = 100; edge <= 112; edge++) {
        tw_entity oscillating = spawn_at(0);
        for (int tick = 0; tick < 40; tick++) {
            tw_set(world, oscillating, Position, (float)(edge + tick % 2), 0);
            rig_step(game_rig);
        }
        const char *first = strstr(change_history(ada, oscillating), "spawned");
        cr_assert(!first || !strstr(first + 1, "spawned"), "at %d: %s", edge, first);
    }
}

Test(interest, each_player_has_a_radius_of_their_own)
{
    tw_entity far = spawn_at(300);
    tw_entity near = spawn_at(50);
    view_of(ada)->radius = INFINITY;
    view_of(bob)->radius = 10;
    ASSERT_SEEN_BY(far, "ada");
    ASSERT_SEEN_BY(near, "ada");
    view_of(ada)->radius = 0;
    view_of(bob)->radius = 300;
    ASSERT_SEEN_BY(far, "bob");
    ASSERT_SEEN_BY(near, "both");
}

Test(interest, a_player_who_loses_the_view_component_gets_the_sessions)
{
    tw_entity far = spawn_at(200);
    view_of(ada)->radius = 300;
    ASSERT_SEEN_BY(far, "ada");
    tw_remove(world, ada->player, tw_view);
    ASSERT_SEEN_BY(far, "nobody");
}

Test(interest, what_has_no_position_or_is_always_relevant_or_owned_is_seen_from_anywhere)
{
    ASSERT_SEEN_BY(tw_spawn(world, TW_WITH(Health, 1)), "both");
    tw_entity far = spawn_at(1e6F);
    tw_set(world, far, tw_owner, bob->player);
    ASSERT_SEEN_BY(far, "bob");
    tw_set(world, far, tw_visibility, .scope = TW_ALWAYS);
    ASSERT_SEEN_BY(far, "both");
    tw_set(world, far, tw_visibility, .scope = TW_HIDDEN);
    ASSERT_SEEN_BY(far, "nobody");
}

Test(interest, a_position_that_is_nan_is_near_nobody)
{
    tw_entity lost = spawn_at(0);
    ASSERT_SEEN_BY(lost, "both");
    tw_set(world, lost, Position, NAN, 0);
    ASSERT_SEEN_BY(lost, "nobody");
    cr_assert(strstr(rig_log(game_rig), "Position.x"), "%s", rig_log(game_rig));
    tw_set(world, lost, Position, 1, 0);
    ASSERT_SEEN_BY(lost, "both");
}

Test(interest, a_team_is_any_shared_bit)
{
    view_of(ada)->teams = 1 | (uint64_t)1 << 63;
    view_of(bob)->teams = 2;
    tw_entity ward = spawn_at(0);
    tw_set(world, ward, tw_only_teams, (uint64_t)1 << 63 | 4);
    ASSERT_SEEN_BY(ward, "ada");
    view_of(ada)->teams = 1;
    view_of(bob)->teams = 6;
    ASSERT_SEEN_BY(ward, "bob");
}

Test(interest, a_rule_that_names_nobody_leaves_an_entity_to_its_owner)
{
    view_of(bob)->teams = UINT64_MAX;
    tw_entity scout = spawn_at(0);
    tw_set(world, scout, tw_only_teams, 0);
    ASSERT_SEEN_BY(scout, "nobody");
    tw_set(world, scout, tw_owner, ada->player);
    ASSERT_SEEN_BY(scout, "ada");
    tw_remove(world, scout, tw_only_teams);
    ASSERT_SEEN_BY(scout, "both");
    tw_set(world, scout, tw_only_player, 0);
    ASSERT_SEEN_BY(scout, "ada");
}

Test(interest, room_zero_is_a_room_like_any_other)
{
    view_of(bob)->room = 1;
    ASSERT_SEEN_BY(tw_spawn(world, TW_WITH(Health, 1), TW_WITH(tw_only_room, 0)), "ada");
}

Test(interest, changing_rooms_swaps_their_contents_and_keeps_what_is_in_none)
{
    tw_entity roomless = spawn_at(0);
    tw_entity stove = tw_spawn(world, TW_WITH(Health, 1), TW_WITH(tw_only_room, 1));
    tw_entity bed = tw_spawn(world, TW_WITH(Health, 1), TW_WITH(tw_only_room, 2));
    view_of(ada)->room = 1;
    ASSERT_SEEN_BY(stove, "ada");
    ASSERT_SEEN_BY(bed, "nobody");
    view_of(ada)->room = 2;
    ASSERT_SEEN_BY(bed, "ada");
    cr_assert_str_eq(change_history(ada, stove), "spawned +Health -Health left");
    cr_assert_str_eq(change_history(ada, roomless), "spawned +Position");
}

Test(interest, every_rule_must_hold)
{
    view_of(ada)->teams = view_of(bob)->teams = 1;
    tw_entity note = spawn_at(0);
    tw_set(world, note, tw_only_player, bob->player);
    tw_set(world, note, tw_only_teams, 1);
    ASSERT_SEEN_BY(note, "bob");
    tw_set(world, note, tw_only_room, 3);
    ASSERT_SEEN_BY(note, "nobody");
    view_of(ada)->room = view_of(bob)->room = 3;
    ASSERT_SEEN_BY(note, "bob");
}

Test(interest, children_follow_their_topmost_positioned_ancestor_and_its_rules)
{
    tw_entity ship = spawn_at(500);
    tw_entity turret = spawn_at(0);
    tw_set_parent(world, turret, ship);
    tw_entity gunner = spawn_child(turret);
    ASSERT_SEEN_BY(gunner, "nobody");
    tw_set(world, ship, Position, 50, 0);
    tw_set(world, turret, Position, 9000, 0);
    ASSERT_SEEN_BY(gunner, "both");
    cr_assert_eq(tw_client_parent(ada->mirror, gunner), turret);
    tw_set(world, ship, tw_only_player, ada->player);
    ASSERT_SEEN_BY(gunner, "ada");
}

Test(interest, a_child_appears_under_a_parent_that_is_in_view_already)
{
    tw_entity near = spawn_at(0);
    tw_entity adopted = spawn_child(spawn_at(500));
    tw_entity revealed = spawn_child(near);
    tw_set(world, revealed, tw_visibility, .scope = TW_HIDDEN);
    rig_run(game_rig, 3);
    ASSERT_SEEN_BY(spawn_child(near), "both");
    tw_set_parent(world, adopted, near);
    ASSERT_SEEN_BY(adopted, "both");
    tw_remove(world, revealed, tw_visibility);
    ASSERT_SEEN_BY(revealed, "both");
}

Test(interest, above_an_owned_entity_only_hiding_counts)
{
    tw_entity vault = tw_spawn(world, TW_WITH(Position, 500, 0), TW_WITH(tw_only_room, 7));
    tw_entity box = spawn_child(vault);
    tw_entity coin = spawn_child(box);
    tw_set(world, box, tw_owner, ada->player);
    ASSERT_SEEN_BY(coin, "ada");
    ASSERT_SEEN_BY(vault, "nobody");
    tw_set(world, vault, tw_visibility, .scope = TW_HIDDEN);
    ASSERT_SEEN_BY(coin, "nobody");
}

Test(interest, a_spectator_looks_from_a_point_or_follows_a_focus_and_stays_where_that_ends)
{
    tw_entity statue = spawn_at(1000);
    tw_entity runner = spawn_at(-1000);
    view_of(ada)->x = 950;
    ASSERT_SEEN_BY(statue, "ada");
    view_of(ada)->focus = runner;
    ASSERT_SEEN_BY(statue, "nobody");
    view_of(ada)->x = 0;
    tw_set(world, runner, Position, 1010, 0);
    ASSERT_SEEN_BY(statue, "ada");
    tw_despawn(world, runner);
    rig_run(game_rig, 30);
    ASSERT_SEEN_BY(statue, "ada");
}

Test(interest, private_fields_move_with_ownership_though_they_do_not_change)
{
    tw_entity hand = tw_spawn(world, TW_WITH(Card, 1, 2, 3), TW_WITH(Wallet, 40),
                              TW_WITH(tw_owner, ada->player));
    for (int turn = 0; turn < 3; turn++) {
        const test_client *owner = turn % 2 ? bob : ada;
        const test_client *other = turn % 2 ? ada : bob;
        tw_set(world, hand, tw_owner, owner->player);
        rig_run(game_rig, 2);
        cr_assert_arr_eq(tw_client_get(owner->mirror, hand, Card), (&(Card){ 1, 2, 0 }),
                         sizeof(Card));
        cr_assert_arr_eq(tw_client_get(other->mirror, hand, Card), (&(Card){ 1, 0, 0 }),
                         sizeof(Card));
        cr_assert_eq(tw_client_get(owner->mirror, hand, Wallet)->gold, 40);
        cr_assert_null(tw_client_get(other->mirror, hand, Wallet));
        cr_assert(tw_client_owns(owner->mirror, hand) && !tw_client_owns(other->mirror, hand));
    }
}

Test(interest, a_private_change_costs_others_not_a_bit)
{
    tw_entity hand = tw_spawn(world, TW_WITH(Card, 1, 2, 3), TW_WITH(tw_owner, ada->player));
    rig_run(game_rig, 3);
    uint64_t idle = bytes_in_last(bob, 1);
    tw_set(world, hand, Card, 1, 9, 9);
    tw_set(world, hand, Wallet, 5);
    rig_step(game_rig);
    cr_assert_eq(bytes_in_last(bob, 1), idle);
    cr_assert_str_eq(change_history(ada, hand), "spawned +Card +Wallet ~Card");
    cr_assert_str_eq(change_history(bob, hand), "spawned +Card");
}

/* Two entities drift into the margin, where the server chooses when each appears. */
Test(interest, a_first_private_component_does_not_change_when_children_appear)
{
    tw_entity parents[2], twins[2];
    for (int i = 0; i < 2; i++) {
        parents[i] = tw_spawn(world, TW_WITH(tw_owner, ada->player));
        twins[i] = spawn_at(110);
        tw_set_parent(world, twins[i], parents[i]);
    }
    for (int tick = 0; tick < 110; tick++) {
        for (int i = 0; i < 2; i++)
            tw_set(world, twins[i], Position, 110 - (float)tick / 10, 0);
        if (tick % 2)
            tw_set(world, parents[0], Wallet, 1);
        else
            tw_remove(world, parents[0], Wallet);
        rig_step(game_rig);
        cr_assert_eq(sees(ada, parents[0]), tick % 2);
        cr_assert_eq(sees(bob, twins[0]), sees(bob, twins[1]), "on tick %d", tick);
    }
    cr_assert(sees(bob, twins[0]));
}

Test(interest, losing_the_last_visible_component_is_leaving_the_view)
{
    tw_entity purse =
        tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Wallet, 1), TW_WITH(tw_owner, ada->player));
    ASSERT_SEEN_BY(purse, "both");
    tw_remove(world, purse, Health);
    ASSERT_SEEN_BY(purse, "ada");
    cr_assert_str_eq(change_history(bob, purse), "spawned +Health -Health left");
}

/* So many that a view searches the grid for them rather than read their list. */
Test(interest, a_crowd_that_arrives_at_once_is_found_with_its_children)
{
    tw_entity host = spawn_at(0);
    rig_step(game_rig);
    for (int i = 0; i < 1000; i++)
        spawn_child(spawn_at(i % 10 ? 5000 : 50));
    ASSERT_SEEN_BY(spawn_child(host), "both");
    cr_assert_eq(count_seen(ada), 2 + 2 * 100);
}
