/* Players who join, leave, lose their connection and return. */
#include "tests/play/latency_game.h"

#include "server/session/session.h"

TestSuite(player_slot, .fini = server_close);

static test_player *ann;

static test_player *log_in(const char *id)
{
    return join_player((rig_client_options){ .link = CLEAN_LINK, .id = id, .client.verify = true },
                       TW_INTERPOLATE);
}

static void play(uint32_t max_players)
{
    server_open((tw_session_options){ .grace_seconds = 5, .max_players = max_players });
    ann = log_in("ann");
    run_seconds(1);
}

Test(player_slot, resuming_reports_only_what_changed_and_leaves_no_stale_entities)
{
    play(0);
    tw_entity stays = tw_spawn(server.world, TW_WITH(Position, 1, 2));
    tw_entity goes = tw_spawn(server.world, TW_WITH(Position, 3, 4));
    tw_entity loses_look = tw_spawn(server.world, TW_WITH(Position, 5, 6), TW_WITH_TAG(Look));
    run_seconds(1);
    rig_lose(ann->connection);
    run_seconds(1);
    cr_assert(rig_state(ann->connection) == TW_RESUMING &&
              !tw_player_connection(server.world, ann->player));
    tw_despawn(server.world, goes);
    tw_remove(server.world, loses_look, Look);
    tw_entity comes = tw_spawn(server.world, TW_WITH(Position, 7, 8));

    memset(ann->changes, 0, sizeof ann->changes);
    rig_resume(ann->connection);
    run_seconds(4);
    cr_assert(rig_state(ann->connection) == TW_CONNECTED && status_of(ann)->player == ann->player);
    cr_assert_str_eq(server.calls, "JAB");
    cr_assert(tw_client_get(ann->client, stays, Position) &&
              tw_client_get(ann->client, comes, Position));
    cr_assert(!tw_client_get(ann->client, goes, Position) &&
              !tw_client_get(ann->client, loses_look, Look));
    cr_assert(ann->changes[TW_SPAWNED] == 1 && ann->changes[TW_LEFT_VIEW] == 1);
    cr_assert(ann->changes[TW_REMOVED] == 2 && ann->changes[TW_CHANGED] == 0);
    cr_assert(status_of(ann)->verified && !status_of(ann)->mismatches);
}

Test(player_slot, the_controls_work_again_after_resuming)
{
    play(0);
    rig_resume(ann->connection);
    run_seconds(1);
    ann->stick.x = 1;
    run_seconds(1);
    cr_assert_gt(tw_get(server.world, ann->player, Position)->x, 7);
    cr_assert_str_eq(server.calls, "JAB");
}

Test(player_slot, a_false_resume_is_refused_a_true_one_works_and_an_unused_slot_expires)
{
    play(0);
    tw_entity pet = tw_spawn(server.world, TW_WITH(tw_owner, ann->player));
    for (int round = 0; round < 2; round++) {
        rig_lose(ann->connection);
        run_seconds(3);
        test_player *impostor =
            join_player((rig_client_options){ .id = "ann", .resuming = true }, 0);
        cr_assert_eq(rig_state(impostor->connection), TW_CLOSED);
        if (round == 0) {
            rig_resume(ann->connection);
            cr_assert(rig_await_welcome(ann->connection));
        }
    }
    cr_assert(tw_alive(server.world, pet));
    run_seconds(2.1);
    cr_assert_str_eq(server.calls, "JABAL");
    cr_assert(!tw_alive(server.world, ann->player) && !tw_alive(server.world, pet));

    rig_resume(ann->connection);
    cr_assert_not(rig_await_welcome(ann->connection));
    cr_assert_str_eq(tw_client_error(ann->client), "the player's seat is no longer held");
}

Test(player_slot, a_long_stalled_client_is_disconnected_and_can_resume)
{
    play(0);
    rig_set_stalled(ann->connection, true);
    run_seconds(12);
    cr_assert_str_eq(server.calls, "JA");
    rig_set_stalled(ann->connection, false);
    rig_step(server.rig);
    cr_assert_eq(rig_state(ann->connection), TW_RESUMING);
    rig_resume(ann->connection);
    cr_assert(rig_await_welcome(ann->connection));
    cr_assert_str_eq(server.calls, "JAB");
}

Test(player_slot, a_view_whose_focus_is_gone_keeps_its_position_across_resuming)
{
    play(0);
    tw_entity camera = tw_spawn(server.world, TW_WITH(Position, 900, 0));
    tw_entity rock = tw_spawn(server.world, TW_WITH(Position, 905, 0));
    tw_set(server.world, ann->player, tw_view, .focus = camera, .radius = 20);
    run_seconds(1);
    tw_despawn(server.world, camera);
    rig_resume(ann->connection);
    run_seconds(2);
    cr_assert(tw_client_get(ann->client, rock, Position));
}

Test(player_slot, a_lenient_client_joins_without_its_incompatible_structs)
{
    static const tw_field fields[] = { { TW_FIELD(Look, frame) } };
    static const tw_component wrong = { TW_DESCRIBE_("Position", fields, 1, sizeof(Look), 4) };
    const tw_component *const components[] = { &wrong, &Drift_component, &Look_component, NULL };
    play(0);
    tw_add(server.world, ann->player, Look);
    rig_client *connection =
        rig_join(server.rig,
                 &(rig_client_options){ .client = { .components = components, .lenient = true } });
    cr_assert(rig_await_welcome(connection));
    run_seconds(1);
    cr_assert(tw_client_get(rig_mirror(connection), ann->player, Look));
    cr_assert_null(tw_client_get_component(rig_mirror(connection), ann->player, &wrong));
}

Test(player_slot, a_kept_slot_counts_towards_the_limit_but_its_player_can_return)
{
    play(1);
    rig_lose(ann->connection);
    cr_assert_str_eq(tw_client_error(log_in("bob")->client),
                     "the session is full: it takes 1 player");
    session_stats stats = session_statistics(rig_session(server.rig));
    cr_assert(stats.players == 0 && stats.away == 1);
    cr_assert_eq(log_in("ann")->player, ann->player);
}

Test(player_slot, a_second_login_replaces_the_first)
{
    play(0);
    test_player *again =
        join_player((rig_client_options){ .id = "ann", .data = "{\"rank\":2}" }, 0);
    run_seconds(1);
    cr_assert(again->player == ann->player && rig_state(again->connection) == TW_CONNECTED);
    cr_assert_str_eq(tw_client_error(ann->client), "the player has logged in from somewhere else");
    cr_assert_eq(status_of(ann)->cause, TW_CAUSE_REPLACED);
    cr_assert_str_eq(tw_get(server.world, ann->player, tw_player)->data, "{\"rank\":2}");
    cr_assert_str_eq(server.calls, "JAB");
}

Test(player_slot, a_player_who_quits_leaves_at_once)
{
    play(0);
    rig_leave(ann->connection);
    run_seconds(0.2);
    cr_assert_str_eq(server.calls, "JL");
    cr_assert_neq(log_in("ann")->player, ann->player);
}

Test(player_slot, a_kept_player_stays_in_the_world_without_a_slot)
{
    play(1);
    tw_add(server.world, ann->player, tw_keep);
    ann->stick.x = 1;
    run_seconds(1);
    rig_leave(ann->connection);
    run_seconds(10);
    cr_assert_eq(tw_get(server.world, ann->player, Stick)->x, 0);
    test_player *bob = log_in("bob");
    rig_leave(bob->connection);
    run_seconds(1);
    cr_assert_eq(log_in("ann")->player, ann->player);
    cr_assert_str_eq(server.calls, "JAJLB");
}

Test(player_slot, a_kept_player_leaves_once_the_tag_is_taken_away)
{
    play(0);
    tw_add(server.world, ann->player, tw_keep);
    rig_leave(ann->connection);
    run_seconds(10);
    tw_remove(server.world, ann->player, tw_keep);
    rig_step(server.rig);
    cr_assert_not(tw_alive(server.world, ann->player));
    cr_assert_str_eq(server.calls, "JAL");
}

Test(player_slot, a_guest_who_cannot_return_is_not_kept)
{
    play(0);
    test_player *anonymous = log_in(JOIN_ONCE_PREFIX "1");
    tw_add(server.world, anonymous->player, tw_keep);
    rig_leave(anonymous->connection);
    run_seconds(1);
    cr_assert_not(tw_alive(server.world, anonymous->player));
}

Test(player_slot, the_game_refuses_and_kicks_with_its_own_reasons)
{
    play(0);
    server.refusal = "the match has begun";
    test_player *bob = log_in("bob");
    cr_assert_str_eq(tw_client_error(bob->client), "the match has begun");
    cr_assert_eq(status_of(bob)->cause, TW_CAUSE_REFUSED);
    cr_assert(tw_kick(server.world, ann->player, "no camping"));
    run_seconds(1);
    cr_assert_str_eq(tw_client_error(ann->client), "no camping");
    cr_assert_str_eq(server.calls, "JL");
}

Test(player_slot, a_kicked_player_cannot_resume)
{
    play(0);
    rig_lose(ann->connection);
    rig_step(server.rig);
    cr_assert(tw_kick(server.world, ann->player, "no camping"));
    rig_resume(ann->connection);
    cr_assert_not(rig_await_welcome(ann->connection));
    cr_assert_not(tw_alive(server.world, ann->player));
}

Test(player_slot, despawning_a_player_disconnects_them_and_despawns_what_they_own)
{
    play(0);
    tw_entity pet = tw_spawn(server.world, TW_WITH(tw_owner, ann->player));
    tw_despawn(server.world, ann->player);
    run_seconds(1);
    cr_assert_str_eq(tw_client_error(ann->client), "the game removed the player");
    cr_assert_eq(status_of(ann)->cause, TW_CAUSE_KICKED);
    cr_assert_not(tw_alive(server.world, pet));
}

Test(player_slot, a_session_that_has_ended_has_no_players_left)
{
    play(0);
    cr_assert(tw_session_end(server.world, "time is up"));
    rig_step(server.rig);
    session_stats stats = session_statistics(rig_session(server.rig));
    cr_assert(stats.ended && stats.players == 0);
}
