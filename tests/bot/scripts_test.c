/* tickwire-bot --script, against the real daemon. */
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/interpreter.h"
#include "tests/support/scratch.h"

static process server, bot;

static void finish(void)
{
    if (server.pid)
        process_kill(&server);
    scratch_remove();
}

TestSuite(script, .init = scratch_enter, .fini = finish);

static const char visits[] = SOURCE_FOLDER "/tests/bot/visits.lua";

/* The run ends early, since the scripts return. */
#define START_BOT(address, ...) \
    START(&bot, "tickwire-bot", address, "--script=bot.lua", "--duration=600", __VA_ARGS__)

/* The body begins on line 2. */
static void write_script(const char *body)
{
    char text[1024];
    snprintf(text, sizeof text, "return function(client, bot)\n%s\nend\n", body);
    file_write("bot.lua", text);
}

Test(script, the_manuals_script_plays_arena)
{
    interpreter_extract_manual("bot.md");
    START_DAEMON(&server, "--set=enemies=0", "--set=coins=500");
    START(&bot, "tickwire-bot", server.address, "--script=collector.lua", "--duration=600",
          "--clients=3", "--html=page.html");
    const char *table = process_expect_success(&bot);
    assert_contains(table, "chat comes back              3        0\n");
    assert_contains(table, "\nfind a coin ");
    cr_assert(file_contains("page.html", "<td>chat comes back<td>3<td>0"));
    cr_assert(file_contains("page.html", "<td>find a coin<td>"));
}

Test(script, a_hot_loop_over_pairs_or_next_visits_every_key)
{
    write_script("dofile '" SOURCE_FOLDER "/tests/lua/games/hot_loops.lua'\n"
                 "bot:check('ran', true)");
    START_DAEMON(&server, "--game", visits);
    START_BOT(server.address, "--clients=1", "--json");
    process_expect_success(&bot);
    cr_assert_eq(reported(&bot, "checks.ran.passed"), 1);
}

Test(script, requests_are_made_on_each_transport_and_thread)
{
    write_script("bot:await(function() return client:player().Visits end)\n"
                 "local stop, seen = bot:stopwatch 'nap', 0\n"
                 "bot:sleep(1.2) stop() print 'is awake'\n"
                 "bot:listen(function(change) seen = seen + (change.request and 1 or 0) end)\n"
                 "local answer = bot:request('Double', { number = bot.number })\n"
                 "bot:check('sum', answer.data.number == 2 * bot.number)\n"
                 "local changes = client:changes()\n"
                 "bot:check('sum', changes() == answer and not changes())\n"
                 "bot:check('sum', bot:request('Double', { number = -1 }).reason and seen == 2)");
    START_DAEMON(&server, "--game", visits, "--web=127.0.0.1:0");
    for (const char *const *scheme = (const char *[]){ "", "ws://", "https://", NULL }; *scheme;
         scheme++) {
        char url[64];
        snprintf(url, sizeof url, "%s%s", *scheme, **scheme ? server.web : server.address);
        START_BOT(url, "--clients=4", "--threads=2", "--verify", "--json");
        process_expect_success(&bot);
        cr_assert_eq(reported(&bot, "checks.sum.passed"), 12);
        cr_assert_eq(reported(&bot, "timings_ms.nap.count"), 4);
        cr_assert_geq(reported(&bot, "timings_ms.nap.p50"), 1200);
        assert_contains(process_log(&bot), "bot-4: is awake\n");
    }
}

Test(script, a_guest_keeps_its_character_when_it_quits_or_is_kicked)
{
    write_script("local visits = bot:await(function() return client:player().Visits end)\n"
                 "bot:check('login', visits.token == 'a' .. bot.number .. 'z', visits.token)\n"
                 "bot:check('login', visits.version == '1.4')\n"
                 "if visits.count == 1 then client:close() end\n"
                 "if visits.count == 2 then client:send 'Misbehave' bot:sleep(600) end\n"
                 "bot:check('third', visits.count == 3)");
    START_DAEMON(&server, "--game", visits);
    START_BOT(server.address, "--clients=2", "--guest-key=k", "--login-token=a{}z",
              "--client-version=1.4", "--rejoin", "--json");
    process_expect_success(&bot);
    cr_assert_eq(reported(&bot, "rejoins"), 4);
    cr_assert_eq(reported(&bot, "checks.third.passed"), 2);
}

Test(script, a_failed_check_fails_the_run_and_its_text_stays_text)
{
    write_script("bot:check('a <b>', bot.number ~= 2, '<i>\\n\\255')");
    START_DAEMON(&server, "--game", visits);
    START_BOT(server.address, "--clients=3", "--json", "--html=page.html");
    process_expect_failure(
        &bot, 1, "the check 'a <b>' failed 1 of 3 times, first for bot-2 at bot.lua:2: <i>??");
    assert_contains(process_output(&bot), "Failed: the check 'a <b>' failed");
    cr_assert_not(file_contains("page.html", "a <b>") || file_contains("page.html", "<i>"));
}

Test(script, an_error_ends_its_client_and_names_the_line)
{
    write_script("if bot.number == 1 then error {} end\n"
                 "if bot.number == 2 then bot.sleep(1) end\n"
                 "if bot.number == 3 then return client:player().Purse end\n"
                 "if bot.number == 4 then client:poll(0) end\n"
                 "if bot.number == 5 then bot:listen(function() bot:sleep(1) end) end\n"
                 "if bot.number == 6 then for i = 1, 300 do bot:check('c' .. i, true) end end\n"
                 "if bot.number == 7 then bot:stopwatch 'a\\nb' () end\n"
                 "bot:request 'Double'");
    START_DAEMON(&server, "--game", visits);
    START_BOT(server.address, "--clients=8");
    cr_assert_eq(process_wait(&bot), 1);
    assert_contains(process_output(&bot), "Failed: 7 of 8 clients had an error in the script");
    static const char *const messages[] = {
        "bot.lua:2: table",
        "bot.lua:3: call a bot's methods with a colon",
        "bot.lua:4: the server syncs no component Purse",
        "bot.lua:5: the bot polls the client",
        "bot.lua:6: only the script's function can wait",
        "bot.lua:7: a script has at most 256 names of checks",
        "bot.lua:8: a name must be one line",
    };
    for (size_t i = 0; i < sizeof messages / sizeof *messages; i++)
        assert_contains(process_log(&bot), messages[i]);
}

Test(script, a_script_that_never_waits_ends_the_bot_with_its_last_wait)
{
    write_script("bot:sleep(0)\nwhile true do end");
    START_DAEMON(&server, "--game", visits);
    START_BOT(server.address, "--clients=1", "--timeout=2");
    process_expect_failure(&bot, 1, "2 s without waiting, for bot-1, since bot.lua:2");
}

Test(script, a_file_that_cannot_be_played_is_refused_before_any_client_joins)
{
    static const struct {
        const char *text, *message;
    } files[] = {
        { NULL, "cannot open bot.lua" },
        { "\xef\xbb\xbf-- A comment\r\nreturn function(\r\n", "bot.lua:3:" },
        { "", "bot.lua must return a function" },
        { "while true do end", "without returning its function" },
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (files[i].text)
            file_write("bot.lua", files[i].text);
        START_BOT("127.0.0.1:0", i == 3 ? "--timeout=0.1" : "--timeout=30");
        process_expect_failure(&bot, 1, files[i].message);
    }
}
