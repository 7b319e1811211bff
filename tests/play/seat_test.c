/* Players who come, go, lose their connection and return. */
#include "tests/play/yard.h"

#include "server/session/session.h"

TestSuite(seat, .fini = yard_close);

static guest *ann;

static guest *log_in(const char *id)
{
    return yard_join((rig_client_options){ .link = CLEAN_LINK, .id = id, .client.verify = true },
                     TW_INTERPOLATE);
}

static void play(uint32_t max_players)
{
    yard_open((tw_session_options){ .grace_seconds = 5, .max_players = max_players });
    ann = log_in("ann");
    yard_run(1);
}

Test(seat, there_are_no_ghosts_after_resuming_and_what_stayed_is_no_news)
{
    play(0);
    tw_entity stays = tw_spawn(yard.world, TW_WITH(Position, 1, 2));
    tw_entity goes = tw_spawn(yard.world, TW_WITH(Position, 3, 4));
    tw_entity sheds = tw_spawn(yard.world, TW_WITH(Position, 5, 6), TW_WITH_TAG(Look));
    yard_run(1);
    rig_lose(ann->line);
    yard_run(1);
    cr_assert(rig_state(ann->line) == TW_RESUMING &&
              !tw_player_connection(yard.world, ann->player));
    tw_despawn(yard.world, goes);
    tw_remove(yard.world, sheds, Look);
    tw_entity comes = tw_spawn(yard.world, TW_WITH(Position, 7, 8));

    memset(ann->changes, 0, sizeof ann->changes);
    rig_resume(ann->line);
    yard_run(4);
    cr_assert(rig_state(ann->line) == TW_CONNECTED && status_of(ann)->player == ann->player);
    cr_assert_str_eq(yard.calls, "JAB");
    cr_assert(tw_client_get(ann->client, stays, Position) &&
              tw_client_get(ann->client, comes, Position));
    cr_assert(!tw_client_get(ann->client, goes, Position) &&
              !tw_client_get(ann->client, sheds, Look));
    cr_assert(ann->changes[TW_SPAWNED] == 1 && ann->changes[TW_LEFT_VIEW] == 1);
    cr_assert(ann->changes[TW_REMOVED] == 2 && ann->changes[TW_CHANGED] == 0);
    cr_assert(status_of(ann)->verified && !status_of(ann)->mismatches);
}

Test(seat, the_controls_work_again_after_resuming)
{
    play(0);
    rig_resume(ann->line);
    yard_run(1);
    ann->stick.x = 1;
    yard_run(1);
    cr_assert_gt(tw_get(yard.world, ann->player, Position)->x, 7);
    cr_assert_str_eq(yard.calls, "JAB");
}

Test(seat, a_wrong_claim_is_refused_the_real_player_returns_and_an_unclaimed_seat_expires)
{
    play(0);
    tw_entity pet = tw_spawn(yard.world, TW_WITH(tw_owner, ann->player));
    for (int round = 0; round < 2; round++) {
        rig_lose(ann->line);
        yard_run(3);
        guest *thief = yard_join((rig_client_options){ .id = "ann", .resuming = true }, 0);
        cr_assert_eq(rig_state(thief->line), TW_CLOSED);
        if (round == 0) {
            rig_resume(ann->line);
            cr_assert(rig_await_welcome(ann->line));
        }
    }
    cr_assert(tw_alive(yard.world, pet));
    yard_run(2.1);
    cr_assert_str_eq(yard.calls, "JABAL");
    cr_assert(!tw_alive(yard.world, ann->player) && !tw_alive(yard.world, pet));

    rig_resume(ann->line);
    cr_assert_not(rig_await_welcome(ann->line));
    cr_assert_str_eq(tw_client_error(ann->client), "the player's seat is no longer held");
}

Test(seat, one_who_froze_for_long_is_cut_off_and_can_resume)
{
    play(0);
    rig_set_stalled(ann->line, true);
    yard_run(12);
    cr_assert_str_eq(yard.calls, "JA");
    rig_set_stalled(ann->line, false);
    rig_step(yard.host);
    cr_assert_eq(rig_state(ann->line), TW_RESUMING);
    rig_resume(ann->line);
    cr_assert(rig_await_welcome(ann->line));
    cr_assert_str_eq(yard.calls, "JAB");
}

Test(seat, a_view_whose_focus_is_gone_stays_put_across_resuming)
{
    play(0);
    tw_entity camera = tw_spawn(yard.world, TW_WITH(Position, 900, 0));
    tw_entity rock = tw_spawn(yard.world, TW_WITH(Position, 905, 0));
    tw_set(yard.world, ann->player, tw_view, .focus = camera, .radius = 20);
    yard_run(1);
    tw_despawn(yard.world, camera);
    rig_resume(ann->line);
    yard_run(2);
    cr_assert(tw_client_get(ann->client, rock, Position));
}

Test(seat, a_lenient_client_joins_without_the_structs_that_do_not_suit)
{
    static const tw_field fields[] = { { TW_FIELD(Look, frame) } };
    static const tw_component wrong = { TW_DESCRIBE_("Position", fields, 1, sizeof(Look), 4) };
    const tw_component *const known[] = { &wrong, &Drift_component, &Look_component, NULL };
    play(0);
    tw_add(yard.world, ann->player, Look);
    rig_client *line = rig_join(
        yard.host, &(rig_client_options){ .client = { .components = known, .lenient = true } });
    cr_assert(rig_await_welcome(line));
    yard_run(1);
    cr_assert(tw_client_get(rig_mirror(line), ann->player, Look));
    cr_assert_null(tw_client_get_component(rig_mirror(line), ann->player, &wrong));
}

Test(seat, a_held_seat_counts_towards_the_cap_but_not_against_its_player)
{
    play(1);
    rig_lose(ann->line);
    cr_assert_str_eq(tw_client_error(log_in("bob")->client),
                     "the session is full: it takes 1 player");
    session_stats stats = session_statistics(rig_session(yard.host));
    cr_assert(stats.players == 0 && stats.away == 1);
    cr_assert_eq(log_in("ann")->player, ann->player);
}

Test(seat, a_second_login_takes_the_seat_for_good)
{
    play(0);
    guest *again = yard_join((rig_client_options){ .id = "ann", .data = "{\"rank\":2}" }, 0);
    yard_run(1);
    cr_assert(again->player == ann->player && rig_state(again->line) == TW_CONNECTED);
    cr_assert_str_eq(tw_client_error(ann->client), "the player has logged in from somewhere else");
    cr_assert_eq(status_of(ann)->cause, TW_CAUSE_REPLACED);
    cr_assert_str_eq(tw_get(yard.world, ann->player, tw_player)->data, "{\"rank\":2}");
    cr_assert_str_eq(yard.calls, "JAB");
}

Test(seat, one_who_quits_leaves_at_once)
{
    play(0);
    rig_leave(ann->line);
    yard_run(0.2);
    cr_assert_str_eq(yard.calls, "JL");
    cr_assert_neq(log_in("ann")->player, ann->player);
}

Test(seat, one_who_is_kept_stays_in_the_world_without_a_seat)
{
    play(1);
    tw_add(yard.world, ann->player, tw_keep);
    ann->stick.x = 1;
    yard_run(1);
    rig_leave(ann->line);
    yard_run(10);
    cr_assert_eq(tw_get(yard.world, ann->player, Stick)->x, 0);
    guest *bob = log_in("bob");
    rig_leave(bob->line);
    yard_run(1);
    cr_assert_eq(log_in("ann")->player, ann->player);
    cr_assert_str_eq(yard.calls, "JAJLB");
}

Test(seat, a_kept_player_leaves_once_the_tag_is_taken_away)
{
    play(0);
    tw_add(yard.world, ann->player, tw_keep);
    rig_leave(ann->line);
    yard_run(10);
    tw_remove(yard.world, ann->player, tw_keep);
    rig_step(yard.host);
    cr_assert_not(tw_alive(yard.world, ann->player));
    cr_assert_str_eq(yard.calls, "JAL");
}

Test(seat, a_guest_who_cannot_return_is_not_kept)
{
    play(0);
    guest *passing = log_in(JOIN_ONCE_PREFIX "1");
    tw_add(yard.world, passing->player, tw_keep);
    rig_leave(passing->line);
    yard_run(1);
    cr_assert_not(tw_alive(yard.world, passing->player));
}

Test(seat, the_game_refuses_and_kicks_with_its_own_reasons)
{
    play(0);
    yard.refusal = "the match has begun";
    guest *bob = log_in("bob");
    cr_assert_str_eq(tw_client_error(bob->client), "the match has begun");
    cr_assert_eq(status_of(bob)->cause, TW_CAUSE_REFUSED);
    cr_assert(tw_kick(yard.world, ann->player, "no camping"));
    yard_run(1);
    cr_assert_str_eq(tw_client_error(ann->client), "no camping");
    cr_assert_str_eq(yard.calls, "JL");
}

Test(seat, a_kick_holds_against_resuming)
{
    play(0);
    rig_lose(ann->line);
    rig_step(yard.host);
    cr_assert(tw_kick(yard.world, ann->player, "no camping"));
    rig_resume(ann->line);
    cr_assert_not(rig_await_welcome(ann->line));
    cr_assert_not(tw_alive(yard.world, ann->player));
}

Test(seat, despawning_a_player_disconnects_them_and_takes_what_they_own)
{
    play(0);
    tw_entity pet = tw_spawn(yard.world, TW_WITH(tw_owner, ann->player));
    tw_despawn(yard.world, ann->player);
    yard_run(1);
    cr_assert_str_eq(tw_client_error(ann->client), "the game removed the player");
    cr_assert_eq(status_of(ann)->cause, TW_CAUSE_KICKED);
    cr_assert_not(tw_alive(yard.world, pet));
}

Test(seat, a_session_that_has_ended_has_no_players_left)
{
    play(0);
    cr_assert(tw_session_end(yard.world, "time is up"));
    rig_step(yard.host);
    session_stats stats = session_statistics(rig_session(yard.host));
    cr_assert(stats.ended && stats.players == 0);
}
