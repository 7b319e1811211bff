/* When the real daemon stops, and which players it waits for. */
#include "tests/daemon/fixture.h"

#include <signal.h>
#include <unistd.h>

TestSuite(stopping, .init = scratch_enter, .fini = scratch_remove);

/* The daemon checks whether it should stop ten times a second. */
static void wait_for_stop_check(void)
{
    REPEAT_FOR(0.5, players_poll());
}

Test(stopping, a_drain_refuses_new_players_and_ends_when_the_last_leaves)
{
    START_LEDGER("--state-dir", "state");
    tw_client *ann = ledger_join("red", "ann");
    kill(tickwired.pid, SIGUSR1);
    tickwired_await_log("draining");
    cr_assert_eq(expect_closed(ledger_connect("red", "bob"), "the server is draining"),
                 TW_CAUSE_UNAVAILABLE);
    expect_ticks(ann, 20);
    player_leave(ann);
    cr_assert_eq(tickwired_await_exit(), 0);
    cr_assert(tickwired_await_log("shutting down: drained") && file_exists("state/red.save"));
}

Test(stopping, a_drain_has_a_deadline)
{
    START_LEDGER("--drain-timeout", "0.2");
    tw_client *ann = ledger_join(NULL, "ann");
    kill(tickwired.pid, SIGUSR1);
    cr_assert_eq(expect_closed(ann, "the server is shutting down"), TW_CAUSE_UNAVAILABLE);
    cr_assert_eq(tickwired_await_exit(), 0);
}

Test(stopping, a_daemon_for_one_match_exits_after_it_or_if_nobody_comes)
{
    START_LEDGER("--exit-when-empty");
    wait_for_stop_check();
    tw_client *ann = ledger_join(NULL, "ann");
    player_leave(ledger_join(NULL, "bob"));
    expect_ticks(ann, 20);
    player_leave(ann);
    cr_assert_eq(tickwired_await_exit(), 0);
    tickwired_await_log("the last player has left");

    START_LEDGER("--exit-when-empty", "--join-timeout", "0.1");
    cr_assert_eq(tickwired_await_exit(), 0);
    tickwired_await_log("nobody came");
}

Test(stopping, a_drain_waits_for_a_player_with_a_reserved_slot)
{
    START_LEDGER("--client-timeout", "2");
    tw_client *ann = ledger_join_and_time_out("ann");
    kill(tickwired.pid, SIGUSR1);
    tickwired_await_log("draining");
    wait_for_stop_check();
    cr_assert_null(strstr(process_log(&tickwired), "shutting down"));
    AWAIT(strstr(process_log(&tickwired), "resumed as 'ann'"), expect_ticks(ann, 1));
    player_leave(ann);
    cr_assert_eq(tickwired_await_exit(), 0);
    tickwired_await_log("shutting down: drained");
}

Test(stopping, a_refused_login_does_not_trigger_exit_when_empty)
{
    START_LEDGER("--exit-when-empty");
    expect_closed(ledger_connect(NULL, "outlaw"), "no outlaws");
    wait_for_stop_check();
    cr_assert_null(strstr(process_log(&tickwired), "shutting down"));
    player_leave(ledger_join(NULL, "ann"));
    cr_assert_eq(tickwired_await_exit(), 0);
}

static void expect_save_then_forced_exit(void)
{
    kill(tickwired.pid, SIGTERM);
    cr_assert_eq(tickwired_await_exit(), 1);
    tickwired_await_log("exiting without it");
    cr_assert(file_exists("state/default.save"));
}

Test(stopping, healthy_sessions_are_saved_though_stuck_ones_hold_every_worker)
{
    file_write("jam", "");
    START_LEDGER("--workers", "1", "--state-dir", "state", "--autosave", "0", "--stuck-timeout",
                 "0.3");
    ledger_connect("red", "jam");
    tickwired_await_log("in the system jam");
    expect_save_then_forced_exit();
    cr_assert_not(file_exists("state/red.save"));
}

Test(stopping, a_reload_that_hangs_does_not_block_shutdown)
{
    START_LEDGER("--state-dir", "state", "--autosave", "0");
    file_write("jam-setup", "");
    kill(tickwired.pid, SIGHUP);
    tickwired_await_log("reloading on SIGHUP");
    kill(tickwired.pid, SIGTERM);
    cr_assert_eq(tickwired_await_exit(), 0);
    cr_assert(file_exists("state/default.save"));
}

Test(stopping, a_stop_callback_that_hangs_does_not_block_shutdown)
{
    START_LEDGER("--state-dir", "state", "--autosave", "0");
    file_write("jam-stop", "");
    expect_save_then_forced_exit();
}
