/* The API that scripts see. Most of the checks are in the scripts, in games/. */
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
