/* The API that scripts see. Most of the checks are in the scripts, in games/. */
#include "server/session/session.h"
#include "tests/lua/hosted.h"
#include "tests/support/await.h"

TestSuite(script, .fini = hosted_close);

static void expect_to_pass(rig *game, uint32_t ticks)
{
    rig_run(game, ticks);
    cr_assert_str_eq(rig_log(game), "passed\n");
}

Test(script, values_are_checked_and_references_stay_safe)
{
    expect_to_pass(hosted_open("tests/lua/games/values.lua", (const char *[]){ "mode=wild", NULL }),
                   0);
}

Test(script, json_and_timers_work_and_the_misuse_of_calls_is_named)
{
    rig *game = hosted_open("tests/lua/games/services.lua", NULL);
    rig_run(game, 5);
    assert_contains(rig_log(game), "passed\n");
}

Test(script, lists_grow_shrink_and_are_checked)
{
    expect_to_pass(hosted_open("tests/lua/games/lists.lua", NULL), 2);
}

Test(script, a_hot_loop_over_pairs_or_next_visits_every_key)
{
    expect_to_pass(hosted_open("tests/lua/games/hot_pairs.lua", NULL), 0);
}

Test(script, keys_have_a_fixed_order_while_it_starts)
{
    expect_to_pass(hosted_open("tests/lua/games/key_order.lua", NULL), 0);
}

Test(script, structs_can_be_swapped)
{
    expect_to_pass(hosted_open("tests/lua/games/swaps.lua", NULL), 2);
}

Test(script, behaviours_and_row_and_column_systems_agree_and_run_in_order)
{
    expect_to_pass(hosted_open("tests/lua/games/systems.lua", NULL), 4);
}

Test(script, queries_searches_and_relations_find_entities)
{
    expect_to_pass(hosted_open("tests/lua/games/queries.lua", NULL), 0);
}

Test(script, a_library_in_c_shares_its_components)
{
    expect_to_pass(hosted_open("tests/lua/games/mixed.lua", NULL), 2);
}

Test(script, player_callbacks_run_in_order)
{
    rig *game = hosted_open("tests/lua/games/lobby.lua", NULL);
    rig_client *refused = rig_join(game, &(rig_client_options){ .client.name = "Mallory" });
    cr_assert_not(rig_await_welcome(refused));
    assert_contains(tw_client_error(rig_mirror(refused)), "not you, Mallory");

    rig_client *ada = rig_join(game, &(rig_client_options){ .client.name = "Ada", .id = "ada" });
    cr_assert(rig_await_welcome(ada));
    rig_run(game, 5);
    rig_lose(ada);
    rig_run(game, 5);
    rig_resume(ada);
    cr_assert(rig_await_welcome(ada));
    rig_leave(ada);
    rig_run(game, 5);
    cr_assert_str_eq(rig_log(game), "join Ada\naway Ada\nback Ada\nleave Ada\n");
}

Test(script, a_game_sets_its_snapshot_rate)
{
    rig *game = hosted_open("tests/lua/games/lobby.lua", NULL);
    rig_client *ada = rig_join(game, &(rig_client_options){ .client.name = "Ada" });
    cr_assert(rig_await_welcome(ada));
    rig_run(game, 6);
    cr_assert_eq(tw_client_get_status(rig_mirror(ada))->snapshots_received, 3);
}

static rig_client *join_as(rig *game, const char *id, const tw_component *const *components)
{
    rig_client *client =
        rig_join(game, &(rig_client_options){ .client.components = components, .id = id });
    cr_assert(rig_await_welcome(client));
    return client;
}

Test(script, a_resume_is_told_from_a_login_and_each_departure_has_its_cause)
{
    rig *game = hosted_open("tests/lua/games/accounts.lua", NULL);
    rig_client *ada = join_as(game, "ada", NULL);
    rig_lose(ada);
    rig_run(game, 2);
    rig_resume(ada);
    cr_assert(rig_await_welcome(ada));
    rig_leave(join_as(game, "ada", NULL));
    rig_run(game, 5);
    rig_join(game, &(rig_client_options){ .id = "doomed" });
    rig_run(game, 5);
    cr_assert_str_eq(rig_log(game), "ada resumed true\nada replaced 7\nada resumed false\n"
                                    "ada quit 7\ndoomed despawned 7\n");
}

Test(script, players_depart_even_after_the_script_has_failed)
{
    rig *game = hosted_open("tests/lua/games/accounts.lua", NULL);
    tw_entity ada = rig_player(join_as(game, "ada", NULL));
    tw_add(rig_world(game), ada, tw_keep);
    cr_assert(session_statistics(rig_session(game)).broken);
    hosted_close();
    assert_contains(hosted_errors(), "ada has departed from a failed session");
}

Test(script, an_error_in_a_handler_drops_one_call_if_the_game_chooses)
{
    rig *game = hosted_open("tests/lua/games/accounts.lua", (const char *[]){ "errors=log", NULL });
    const tw_component *const *events = hosted_description()->client_events;
    rig_client *ada = join_as(game, "ada", events);
    for (uint16_t price = 8; price >= 7; price--)
        cr_assert(tw_client_send_event(rig_mirror(ada), events[0], &price));
    rig_run(game, 5);
    cr_assert_eq(rig_state(ada), TW_CONNECTED);
    assert_contains(hosted_errors(), "dropped a call of the handler of Buy: accounts.lua:");
    assert_contains(hosted_errors(), "Purse.gold must be a whole number from 0 to 65535, not -1");

    rig_client *unchecked = rig_join(game, &(rig_client_options){ .id = "unchecked" });
    cr_assert_not(rig_await_welcome(unchecked));
    assert_contains(tw_client_error(rig_mirror(unchecked)), "could not check this login");
    rig_leave(ada);
    rig_run(game, 5);
    cr_assert_str_eq(rig_log(game), "ada quit 0\n");
}
