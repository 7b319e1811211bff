/* What the real bot says of a real daemon that dies, freezes or lags, and of a run cut short. */
#include "tests/support/await.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <unistd.h>

static process server, bot, ctl;

static void finish(void)
{
    if (server.pid)
        process_kill(&server);
    scratch_remove();
}

TestSuite(verdict, .init = scratch_enter, .fini = finish);

#define START_ARENA(...) START_DAEMON(&server, "--set=enemies=0", "--set=coins=5", __VA_ARGS__)
#define START_BOT(...) START(&bot, "tickwire-bot", server.address, "--html=page.html", __VA_ARGS__)

static void await_player(const char *name)
{
    process_await_log(&server, name);
    REPEAT_FOR(0.5, (void)0); /* for the welcome to arrive */
}

static void steer(const char *command, const char *session)
{
    START(&ctl, "tickwire-ctl", "--admin", server.admin, command, session);
    process_expect_success(&ctl);
}

static const char *page(void)
{
    static char html[1 << 16];
    file_read("page.html", html, sizeof html);
    return html;
}

static void expect_verdict(int status, const char *headline)
{
    int actual = process_wait(&bot);
    cr_assert_eq(actual, status, "exit status %d: %s", actual, process_output(&bot));
    assert_contains(process_output(&bot), headline);
    assert_contains(page(), headline);
}

Test(verdict, a_daemon_killed_just_before_the_end_fails_the_run)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=2", "--duration=2", "--json");
    await_player("bot-2");
    process_kill(&server);
    expect_verdict(1, "Failed: 2 of 2 clients lost the connection");
    assert_contains(process_output(&bot), "\"passed\": false");
    assert_contains(process_log(&bot), "the server went silent");
}

Test(verdict, a_step_in_which_the_daemon_dies_does_not_hold)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=1", "--step=1", "--duration=2", "--min-ticks=1");
    await_player("bot-1");
    process_kill(&server);
    expect_verdict(1, "Failed: 1 of 1 clients lost the connection");
    assert_contains(process_output(&bot), "No step held");
}

Test(verdict, one_session_that_is_paused_at_the_end_fails_its_own_clients)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=2", "--sessions=2", "--duration=4", "--json");
    await_player("bot-2");
    steer("pause", "bots-2");
    expect_verdict(1, "Failed: 1 of 2 clients stopped receiving ticks");
    assert_contains(process_output(&bot), "\"dropped\": 0");
    assert_contains(process_log(&bot), "the session is paused or stuck");
}

Test(verdict, a_daemon_frozen_for_most_of_the_play_fails_the_run_though_it_recovers)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=3", "--duration=6", "--churn=30", "--timeout=20");
    await_player("bot-3");
    kill(server.pid, SIGSTOP);
    REPEAT_FOR(3.6, (void)0);
    kill(server.pid, SIGCONT);
    expect_verdict(1, "Failed: ");
    assert_contains(process_log(&bot), "ticks stopped for most of the play");
}

Test(verdict, a_slow_server_passes_with_both_rates_in_the_headline)
{
    file_write("slow.lua", "local tw, ffi = require 'tickwire', require 'ffi'\n"
                           "ffi.cdef 'int usleep(unsigned)'\n"
                           "local game = tw.game { name = 'slow' }\n"
                           "tw.component('Load')\n"
                           "tw.system('lag', { 'Load' }, function() ffi.C.usleep(100000) end)\n"
                           "function game.start() tw.spawn { Load = {} } end\n");
    START_DAEMON(&server, "--game=./slow.lua");
    START_BOT("--clients=1", "--duration=2");
    expect_verdict(0, "Passed, but the server fell behind, at ");
    assert_contains(process_output(&bot), " of 30 ticks a second");
    assert_contains(page(), "<h1 class=warn>");
}

Test(verdict, a_run_interrupted_in_its_ramp_has_not_passed)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=100", "--ramp=0.01", "--json");
    await_player("bot-1");
    kill(bot.pid, SIGINT);
    expect_verdict(1, "Interrupted, 1 of 100 joined");
    assert_contains(process_output(&bot), "\"passed\": false");
    assert_contains(process_log(&bot), "interrupted, 1 of 100 joined");
}

Test(verdict, a_run_interrupted_in_its_play_says_so_and_keeps_its_status)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=1", "--duration=100");
    await_player("bot-1");
    kill(bot.pid, SIGINT);
    expect_verdict(0, "Interrupted, 1 of 1 joined");
}

Test(verdict, an_interruption_does_not_hide_a_paused_session)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=1", "--duration=100");
    await_player("bot-1");
    steer("pause", "default");
    REPEAT_FOR(2.5, (void)0);
    kill(bot.pid, SIGINT);
    expect_verdict(1, "Interrupted, 1 of 1 joined: 1 of 1 clients stopped receiving ticks");
}

Test(verdict, a_search_in_which_no_step_breaks_gives_a_lower_bound)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=4", "--step=2", "--duration=1.5", "--min-ticks=0", "--json");
    expect_verdict(0, "At least 4 clients held");
    assert_contains(process_output(&bot), "\"capacity_is_lower_bound\": true");
}

Test(verdict, a_search_that_loses_every_client_still_knows_the_game_and_its_limit)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=2", "--step=2", "--duration=100", "--json");
    await_player("bot-2");
    process_stop(&server);
    expect_verdict(1, "Failed: 2 of 2 clients lost the connection");
    assert_contains(process_output(&bot), "\"limit\": 28.5");
    assert_contains(page(), "arena at 127.0.0.1");
}

Test(verdict, a_search_that_nobody_joins_makes_up_no_limit)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=2", "--step=2", "--session=a/b", "--json");
    expect_verdict(1, "Failed: 2 of 2 clients could not join");
    assert_contains(process_output(&bot), "\"thresholds\": []");
    assert_contains(page(), " 0.0 s of play");
}

Test(verdict, a_session_that_is_paused_from_the_start_fails_the_join)
{
    START_ARENA("--seed=1");
    steer("pause", "default");
    START_BOT("--clients=1", "--timeout=2");
    expect_verdict(1, "Failed: 1 of 1 clients could not join");
}

Test(verdict, a_reason_that_is_not_utf8_is_still_in_the_json)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=1", "--event=\xff=1", "--json");
    expect_verdict(1, "Failed: ");
    assert_contains(process_output(&bot), "no client event named '?'");
}

Test(verdict, a_bot_that_is_killed_leaves_no_earlier_verdict)
{
    file_write("page.html", "Passed");
    START_ARENA("--seed=1");
    START_BOT("--clients=1", "--duration=100");
    await_player("bot-1");
    process_kill(&bot);
    cr_assert_str_empty(page());
}

/* Runs a program of ours under a shell's redirections, and returns its status as a shell would. */
static int run_redirected(const char *program, const char *target, const char *rest)
{
    char line[4096];
    snprintf(line, sizeof line, "'%s/%s' %s %s", PROGRAMS_FOLDER, program, target, rest);
    bot.pid = fork();
    if (bot.pid == 0) {
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    bot.err = bot.err ? bot.err : tmpfile();
    return process_wait(&bot);
}

Test(verdict, an_output_that_is_full_or_unread_fails_the_run_but_spares_the_page)
{
    START_ARENA("--seed=1");
    int ends[2];
    cr_assert(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDIN_FILENO) >= 0);
    const char *const cases[] = { "--clients=1 --duration=0.1 --html=page.html >/dev/full 2>log",
                                  "--clients=1 --duration=0.1 --html=page.html >&0 2>log" };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_eq(run_redirected("tickwire-bot", server.address, cases[i]), 1);
        assert_contains(page(), "</html>");
        cr_assert_eq(rename("log", "page.html"), 0);
        assert_contains(page(), "cannot write the report");
    }
}

Test(verdict, the_bot_and_ctl_need_no_standard_descriptors)
{
    START_ARENA("--seed=1");
    const char *rest = "--clients=1 --duration=0.1 --html=page.html <&- >&- 2>&-";
    cr_assert_eq(run_redirected("tickwire-bot", server.address, rest), 0);
    assert_contains(page(), "Passed");
    char options[64];
    snprintf(options, sizeof options, "--admin %s", server.admin);
    cr_assert_eq(run_redirected("tickwire-ctl", options, "status <&- >&- 2>&-"), 0);
}

Test(verdict, a_page_that_cannot_be_written_fails_the_run_but_spares_the_text)
{
    START_ARENA("--seed=1");
    START(&bot, "tickwire-bot", server.address, "--clients=1", "--duration=0.1",
          "--html=/dev/full");
    cr_assert_eq(process_wait(&bot), 1);
    assert_contains(process_log(&bot), "cannot write /dev/full: No space");
    assert_contains(process_output(&bot), "1 of 1 clients connected");
}

Test(verdict, light_clients_on_several_threads_steer_and_churn_without_a_mirror)
{
    START_ARENA("--seed=1");
    START_BOT("--clients=6", "--sessions=2", "--threads=3", "--light", "--churn=2", "--duration=2",
              "--timeout=30", "--json");
    expect_verdict(0, "Passed");
    assert_contains(process_output(&bot), "\"entities\": null");
    cr_assert_null(strstr(process_output(&bot), "\"late_inputs_percent\": null"));
    assert_contains(process_log(&server), " left");

    START_BOT("--light", "--verify");
    process_expect_failure(&bot, 2, "--light keeps none");
}
