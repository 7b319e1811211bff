/* Transfers that succeed, and those that fail because of the destination or the store. */
#include "tests/support/interpreter.h"
#include "tests/transfer/fixture.h"

TestSuite(moving, .init = scratch_enter, .fini = scratch_remove);

Test(moving, a_party_arrives_whole_where_no_login_is_admitted)
{
    start_game();
    create("private", "");
    expect_closed(connect_as("eve", "private"), "invited guests only");
    tw_client *ann = join_as("ann", NULL), *bob = join_as("bob", NULL);
    tw_client *guest = player_join(tickwired.address, NULL, "guest");
    pay("default", "ann", 5);
    pay("default", "guest", 7);
    move("default", "ann bob guest", "private");
    await_log("default: depart: ann transferred");
    await_log("private: join: ann has 105 gold, 2 items and the sword, from default");
    await_log("private: join: guest has 107 gold, 2 items and the sword, from default");
    await_log("default: moved");
    expect_playing(ann, "private", 105);
    expect_playing(bob, "private", 100);
    expect_playing(guest, "private", 107);

    move("private", "ann", "cave");
    expect_playing(ann, "cave", 105);
    expect_only_in("cave", "ann", 105);
    const tw_client_status *status = tw_client_get_status(ann);
    cr_assert(status->transfers == 2 && status->welcomes == 3);
    api(200, "GET /metrics");
    assert_contains(api_text, "{service=\"transfers\",outcome=\"succeeded\"} 2\n");
    tickwired_stop();
}

Test(moving, a_client_that_simulates_a_bad_network_follows)
{
    start_game();
    tw_client *ann =
        player_connect(&(tw_client_options){ tickwired.address, .name = "ann", .latency_ms = 60,
                                             .jitter_ms = 60, .loss_percent = 5, .verify = 1 });
    expect_playing(ann, "default", 100);
    for (unsigned round = 1; round <= 4; round++) {
        const char *from = round % 2 ? "default" : "cave", *to = round % 2 ? "cave" : "default";
        pay(from, "ann", 1);
        move(from, "ann", to);
        expect_playing(ann, to, 100 + round);
    }
    cr_assert_eq(tw_client_get_status(ann)->mismatches, 0);
    tickwired_stop();
}

static void expect_stays(const char *party, const char *to, const char *cause)
{
    move("default", party, to);
    await_log("default: not moved: %s", cause);
    cr_assert_not(is_logged("depart:"), "%s", process_log(&tickwired));
}

Test(moving, a_destination_that_cannot_take_them_changes_nothing)
{
    start_game();
    create("hut", "'seats':'2'");
    tw_client *ann = join_as("ann", NULL), *bob = join_as("bob", NULL);
    join_as("cy", "hut");
    expect_stays("ann bob", "hut", "the session hut is full: it takes 2 players");
    expect_stays("ann", "nowhere", "there is no session named nowhere");
    expect_stays("ann", "../x", "a session's name is a letter or digit");
    expect_stays("ann", "default", "the players are in the session default already");
    api(200, "POST /v1/sessions/cave/pause");
    expect_stays("ann", "cave", "the session cave is paused");
    order("default", "burden", "bob", "", 18);
    expect_stays("bob", "hut", "a character has 108");
    api(404, "GET /v1/sessions/nowhere");
    cr_assert_eq(tw_client_get_status(bob)->welcomes, 1);

    move("default", "ann", "hut"); /* no slot is still reserved */
    expect_playing(ann, "hut", 100);
    tickwired_stop();
}

#define REFUSE_WRITES                                                                            \
    "CREATE TRIGGER refusal BEFORE UPDATE ON characters BEGIN SELECT RAISE(ABORT, 'no space'); " \
    "END"

Test(moving, a_busy_or_failing_store_changes_nothing)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    lock_store();
    expect_stays("ann", "cave", "the store failed: ");
    unlock_store();
    run_sql(REFUSE_WRITES);
    expect_stays("ann", "cave", "the store failed: no space");
    run_sql("DROP TRIGGER refusal");
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 100);
    tickwired_stop();
}

Test(moving, a_store_that_fails_after_the_departure_sends_them_back)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    pay("default", "ann", 5);
    run_sql("CREATE TRIGGER refusal BEFORE UPDATE OF holder ON characters"
            " BEGIN SELECT RAISE(ABORT, 'no space'); END");
    move("default", "ann", "cave");
    await_log("default: join: ann has 105 gold, 2 items and the sword, from default");
    await_log("default: not moved: the store failed: no space");
    AWAIT(tw_client_get_status(ann)->transfers == 1, players_poll());
    expect_playing(ann, "default", 105);

    run_sql("DROP TRIGGER refusal");
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 105);
    expect_only_in("cave", "ann", 105);
    tickwired_stop();
}

Test(moving, reserved_seats_keep_logins_out)
{
    start_game();
    create("hut", "'seats':'1'");
    tw_client *ann = join_as("ann", NULL);
    api(200, "POST " DEFAULT "/pause");
    move("default", "ann", "hut");
    await_ticks("hut");
    expect_closed(connect_as("bob", "hut"), "the session is full");
    api(200, "POST " DEFAULT "/resume");
    expect_playing(ann, "hut", 100);
    tickwired_stop();
}

Test(moving, a_source_may_end_as_its_last_player_leaves)
{
    start_game();
    create("pit", "'when_empty':'end'");
    tw_client *ann = join_as("ann", "pit");
    move("pit", "ann", "default");
    expect_playing(ann, "default", 100);
    await_log("session pit ended");
    tickwired_stop();
}

Test(moving, a_dormant_destination_is_restored)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    START_DAEMON(&tickwired, "--game", "game.lua", "--state-dir", "state", "--empty-timeout", "1");
    player_leave(join_as("bob", "attic"));
    tickwired_await_log("session attic ended");
    tw_client *ann = join_as("ann", NULL);
    move("default", "ann", "attic");
    expect_playing(ann, "attic", 100);
    await_log("session attic restored");
    tickwired_stop();
}

Test(moving, a_game_without_characters_moves_only_the_login)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    edit_game("character = {", "-- {");
    restart_game();
    create("cave", "");
    tw_client *ann = join_as("ann", NULL);
    pay("default", "ann", 5);
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 100);
    expect_playing(join_as("ann", NULL), "default", 100);
    expect_ticks(ann, 2);
    tickwired_stop();
    cr_assert_not(file_exists("state/store.sqlite"));
}

Test(moving, the_bot_follows)
{
    static process bot;
    start_game();
    START(&bot, "tickwire-bot", tickwired.address, "--clients", "1", "--duration", "4");
    char name[64];
    cr_assert_eq(sscanf(await_log("default: join: "), "default: join: %63s", name), 1);
    move("default", name, "cave");
    await_log("default: moved");
    process_expect_success(&bot);
    tickwired_stop();
}

Test(moving, clients_follow_over_webtransport_and_websocket)
{
    static process bot;
    static const char game[] = SOURCE_FOLDER "/tools/bench/transfer/game.lua";
    static const char script[] = SOURCE_FOLDER "/tools/bench/transfer/bot.lua";
    START_DAEMON(&tickwired, "--game", game, "--web", "127.0.0.1:0");
    setenv("TRIPS", "4", true);
    for (int i = 0; i < 2; i++) {
        char url[64];
        snprintf(url, sizeof url, "%s://%s", i ? "ws" : "https", tickwired.web);
        START(&bot, "tickwire-bot", url, "--script", script, "--clients=2", "--duration=600",
              "--latency=40", "--loss=5");
        assert_contains(process_expect_success(&bot), "arrives                      8        0\n");
    }
    api(200, "GET /metrics");
    assert_contains(api_text, "transport_joins_total{transport=\"webtransport\"} 2\n");
    tickwired_stop();
}

static void send_event(tw_client *client, const char *name)
{
    cr_assert(tw_client_send_event(client, tw_client_event_named(client, name), NULL));
}

static void start_from_manual(const char *file)
{
    interpreter_extract_manual("transfers.md");
    START_DAEMON(&tickwired, "--game", file);
}

Test(moving, the_manuals_player_returns_to_a_match)
{
    start_from_manual("returning.lua");
    join_as("ann", "match");
    tw_client *reloaded = join_as("ann", NULL);
    AWAIT(tw_client_get_status(reloaded)->transfers == 1, players_poll());
    cr_assert_str_eq(tw_client_get_status(reloaded)->session, "match");
    tickwired_stop();
}

Test(moving, the_manuals_miner_brings_a_gem_home)
{
    start_from_manual("miners.lua");
    tw_client *ann = join_as("ann", NULL);
    send_event(ann, "Enter");
    AWAIT(tw_client_get_status(ann)->transfers == 1, players_poll());
    expect_closed(connect_as("bob", tw_client_get_status(ann)->session), "through the town");
    send_event(ann, "Exit");
    await_log("default: ann has 1 gems");
    expect_playing(ann, "default", 10);
    tw_column gems; /* only their owner is sent them */
    cr_assert(tw_client_column(ann, tw_client_component_named(ann, "Gem"), &gems) &&
              gems.count == 1);
    await_log(" ended after");
    tickwired_stop();
}

Test(moving, the_manuals_ferry_pays_at_each_login)
{
    START_DAEMON(&tickwired, "--game", "manual_transfers");
    connect_as("ann", "dock");
    await_log("default: arrived with 5 gold");
    connect_as("ann", "dock");
    await_log("default: arrived with 10 gold");
    tickwired_stop();
}

static bool call_lua(lua_State *lua, const char *code)
{
    lua_pushnumber(lua, clock_now_seconds());
    interpreter_run(lua, code);
    bool result = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return result;
}

Test(moving, a_client_in_lua_follows)
{
    start_game();
    lua_State *lua = interpreter_open();
    lua_pushstring(lua, tickwired.address);
    interpreter_run(
        lua, "local ffi = require 'ffi'; local load = ffi.load "
             "ffi.load = function() return load '" LIBRARIES_FOLDER "/libtickwire_client.so' end "
             "client = require('tickwire_client').connect { address = ..., name = 'ann' }");
    lua_pop(lua, 1);
    AWAIT(call_lua(lua, "return client:poll(...) == 'connected'"), (void)0);
    move("default", "ann", "cave");
    AWAIT(
        call_lua(
            lua,
            "client:poll(...) for change in client:changes() do "
            "if change.kind == 'transferred' then return change.entity == client:player() end end"),
        (void)0);
    cr_assert(call_lua(
        lua, "return client:status().session == 'cave' and client:status().transfers == 1"));
    lua_close(lua);
    tickwired_stop();
}
