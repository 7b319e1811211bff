/* Scripts in the real daemon. */
#include "tests/support/await.h"
#include "tests/support/interpreter.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

static process server, bot;

TestSuite(lua_daemon, .init = scratch_enter, .fini = scratch_remove);

static void expect_bots_to_verify(const char *game)
{
    START_DAEMON(&server, "--game", game, "--seed", "1");
    START(&bot, "tickwire-bot", server.address, "--clients", "8", "--latency", "30-100", "--loss",
          "5", "--verify", "--duration", "2.5");
    int status = process_wait(&bot);
    cr_assert_eq(status, 0, "%s", process_log(&bot));
    assert_contains(process_output(&bot), ": 0 wrong");
    cr_assert_null(strstr(process_output(&bot), "Compared 0 "));
    process_stop(&server);
}

Test(lua_daemon, bots_verify_against_the_example)
{
    expect_bots_to_verify(SOURCE_FOLDER "/examples/lua/game.lua");
}

/* The manual. */

static void extract_manual(void)
{
    interpreter_extract_manual("lua.md");
    interpreter_extract_manual("lua-client.md");
}

static bool play_frame(lua_State *lua)
{
    lua_settop(lua, 0);
    lua_pushnumber(lua, clock_now_seconds());
    interpreter_run(lua, "return frame(...)");
    return lua_toboolean(lua, -1);
}

Test(lua_daemon, the_manuals_client_plays_the_manuals_game)
{
    extract_manual();
    lua_State *lua = interpreter_open();
    START_DAEMON(&server, "--game", "game.lua", "--set", "trees=15");
    lua_pushstring(lua, server.address);
    lua_pushliteral(lua, LIBRARIES_FOLDER "/libtickwire_client.so");
    interpreter_run(lua, "frame = require('manual').start_client(...)");
    AWAIT(play_frame(lua), (void)0);
    lua_close(lua);
    process_stop(&server);
    assert_contains(process_log(&server), "Ada is here");
}

Test(lua_daemon, the_manuals_script_builds_on_arena)
{
    extract_manual();
    expect_bots_to_verify("gentle_arena.lua");
}

/* Reloads and errors. */

static void write_counter(const char *step)
{
    char source[1024];
    snprintf(source, sizeof source,
             "local tw = require 'tickwire'\n"
             "local game = tw.game { name = 'counter' }\n"
             "local Count = tw.behaviour('Count', { n = 'i32' }, { sync = 'all' })\n"
             "function Count:update() %s end\n"
             "function game.start() tw.spawn { Count = true } end\n"
             "function game.restore() print('restored', tw.single('Count').Count.n) end "
             "function game.stop() print('stopped', tw.single('Count').Count.n) end\n"
             "function game.join(player)\n"
             "    local count = tw.single('Count').Count\n"
             "    print('found', count.n)\n"
             "    if player.tw_player.name == 'jinx' then count.n = -1 count.m = 1 end\n"
             "end\n",
             step);
    file_write("game.lua", source);
}

static int64_t count_seen_by(tw_client *client)
{
    const tw_component *count = tw_client_component_named(client, "Count");
    tw_column column;
    tw_value value = { 0 };
    if (count && tw_client_column(client, count, &column) && column.count)
        tw_field_get(count, column.values, "n", &value);
    return value.as.integer;
}

Test(lua_daemon, saving_the_file_reloads_it_with_players_connected)
{
    write_counter("self.n = 7");
    START_DAEMON(&server, "--game", "game.lua", "--watch");
    tw_client *ada = player_join(server.address, NULL, "Ada");

    write_counter("self.n = = 8");
    process_await_log(&server, "the old code runs on: game.lua:4: unexpected symbol");
    expect_ticks(ada, 3);
    cr_assert_eq(count_seen_by(ada), 7);

    write_counter("self.n = self.n == 7 and 70 or self.n");
    AWAIT(count_seen_by(ada) == 70, players_poll());
    process_await_log(&server, "restored 7");
    players_leave();
    process_stop(&server);
    assert_contains(process_log(&server), "stopped 70");
}

Test(lua_daemon, saving_a_module_reloads_the_game_too)
{
    file_write("rules.lua", "return 7");
    write_counter("self.n = require 'rules'");
    START_DAEMON(&server, "--game", "game.lua", "--watch");
    tw_client *ada = player_join(server.address, NULL, "Ada");
    AWAIT(count_seen_by(ada) == 7, players_poll());
    file_write("rules.lua", "return 8");
    AWAIT(count_seen_by(ada) == 8, players_poll());
    players_leave();
    process_stop(&server);
}

Test(lua_daemon, an_error_stops_one_session_and_keeps_its_save)
{
    write_counter("self.n = 7");
    START_DAEMON(&server, "--game", "game.lua", "--state-dir", "state");
    expect_ticks(player_join(server.address, NULL, "Ada"), 2);
    players_leave();
    process_stop(&server);

    write_counter("");
    START_DAEMON(&server, "--game", "game.lua", "--state-dir", "state");
    tw_client *bystander = player_join(server.address, "other", "Bo");
    expect_closed(player_connect(&(tw_client_options){ .address = server.address, .name = "jinx" }),
                  "the session failed");
    process_await_log(&server, "session default failed: game.lua:10: Count has no field \"m\"");
    expect_ticks(bystander, 3);

    process_await_log(&server, "session default ended");
    tw_client *ada = player_join(server.address, NULL, "Ada");
    AWAIT(count_seen_by(ada) != 0, players_poll());
    cr_assert_eq(count_seen_by(ada), 7);
    players_leave();
    process_stop(&server);
}
