/* The store in Lua: the recipes of docs/store.md, and misuse. */
#include "tests/support/api.h"
#include "tests/support/interpreter.h"

static void start_vault(void)
{
    START_DAEMON(&tickwired, "--game", "vault.lua", "--store", "sqlite:vault.db");
}

static void set_up(void)
{
    scratch_enter();
    interpreter_extract_manual("store.md");
}

static tw_client *join_as(const char *name)
{
    tw_client *client =
        player_connect(&(tw_client_options){ tickwired.address, .name = name, .guest_key = name });
    expect_ticks(client, 1);
    return client;
}

TestSuite(lua, .init = set_up, .fini = scratch_remove);

static uint32_t gold_of(tw_client *client)
{
    const tw_component *hero = tw_client_component_named(client, "Hero");
    const uint32_t *gold = hero ? tw_client_get_component(client, entity_of(client), hero) : NULL;
    return gold ? *gold : 0;
}

Test(lua, a_character_outlives_the_daemon)
{
    for (uint32_t visit = 1; visit <= 2; visit++) {
        start_vault();
        tw_client *ann = join_as("ann");
        AWAIT(gold_of(ann) == 10 * visit, players_poll());
        tickwired_stop();
    }
}

static void send_event(const char *name, const char *fields)
{
    api(200, "POST " DEFAULT "/events {'name':'%s','value':{%s}}", name, fields);
}

Test(lua, guilds_are_founded_once_paid_and_counted)
{
    start_vault();
    send_event("Found", "'guild':'owls'");
    send_event("Found", "'guild':'owls'");
    send_event("Found", "'guild':''");
    send_event("Found", "'guild':'rats'");
    tickwired_await_log("owls is founded");
    tickwired_await_log("owls is taken");
    tickwired_await_log("a key must be 1 to 255 bytes");

    /* Both payments read the guilds before either writes them. */
    api(200, "POST " DEFAULT "/pause");
    send_event("Pay", "'from':'owls','to':'rats','amount':70");
    send_event("Pay", "'from':'owls','to':'rats','amount':60");
    api(200, "POST " DEFAULT "/step");
    AWAIT(answer_number("count") == 0, api(200, "GET /v1/calls"));
    api(200, "POST " DEFAULT "/resume");
    tickwired_await_log("a guild has changed meanwhile");
    api(200, "GET /v1/store/values?collection=guilds");
    cr_assert_str_eq(answer_text("rows.0.value"), "{\"gold\":30}");
    cr_assert_str_eq(answer_text("rows.1.value"), "{\"gold\":170}");
    send_event("Census", "");
    tickwired_await_log("the guilds have 200 gold");
    tickwired_stop();
}

Test(lua, a_result_that_is_sent_twice_counts_once)
{
    start_vault();
    for (int i = 0; i < 2; i++)
        api(200, "POST " DEFAULT "/messages {'name':'Won','value':{'match':'m','winner':'ann'}}");
    tickwired_await_log("m is counted");
    tickwired_await_log("m was counted before");
    api(200, "GET /v1/store/ranks?collection=wins");
    cr_assert_eq(answer_number("rows.0.score"), 1);
    tickwired_stop();
}

static void finish(tw_client *client, uint32_t points)
{
    cr_assert(tw_client_send_event(client, tw_client_event_named(client, "Finish"), &points));
}

Test(lua, a_leaderboard_gives_a_rank_and_its_top)
{
    start_vault();
    finish(join_as("ann"), 30);
    tickwired_await_log("ann is number 1; ann leads with 30");
    finish(join_as("bob"), 30);
    tickwired_await_log("bob is number 2; ann leads with 30");
    tickwired_stop();
}

Test(lua, misuse_is_an_error_and_a_players_text_is_a_failed_reply)
{
    const char *game = SOURCE_FOLDER "/tests/store/checks.lua";
    START_DAEMON(&tickwired, "--game", game);
    tickwired_await_log("all checks passed");
    tickwired_stop();
}

Test(lua, behaviours_get_their_replies_and_timers_and_an_unhandled_failure_is_logged)
{
    const char *game = SOURCE_FOLDER "/tests/lua/games/completions.lua";
    START_DAEMON(&tickwired, "--game", game);
    tickwired_await_log(
        "both succeeded, second, cancel succeeded, broken succeeded, second, refused failed");
    tickwired_await_log("dropped a call of First:reply");
    tickwired_await_log("the game's timer gets due");
    tickwired_await_log("a call failed: a key must be 1 to 255 bytes");
    const char *log = process_log(&tickwired);
    cr_assert_null(strstr(strstr(log, "a call failed") + 1, "a call failed"), "%s", log);
    tickwired_stop();
}
