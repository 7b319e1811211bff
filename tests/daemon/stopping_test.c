/* When the real daemon stops, and whom it waits for. */
#include "tests/daemon/books.h"

#include <signal.h>
#include <unistd.h>

TestSuite(stopping, .init = scratch_enter, .fini = scratch_remove);

/* The daemon looks for a cause to stop ten times a second. */
static void give_it_time_to_stop(void)
{
    REPEAT_FOR(0.5, players_poll());
}

Test(stopping, a_drain_takes_nobody_new_and_ends_with_the_last_player)
{
    OPEN_BOOKS("--state-dir", "state");
    tw_client *ann = books_join("red", "ann");
    kill(books.pid, SIGUSR1);
    books_await("draining");
    cr_assert_eq(expect_closed(books_knock("red", "bob"), "the server is draining"),
                 TW_CAUSE_UNAVAILABLE);
    expect_ticks(ann, 20);
    player_leave(ann);
    cr_assert_eq(books_await_exit(), 0);
    cr_assert(books_await("shutting down: drained") && file_exists("state/red.save"));
}

Test(stopping, a_drain_has_a_deadline)
{
    OPEN_BOOKS("--drain-timeout", "0.2");
    tw_client *ann = books_join(NULL, "ann");
    kill(books.pid, SIGUSR1);
    cr_assert_eq(expect_closed(ann, "the server is shutting down"), TW_CAUSE_UNAVAILABLE);
    cr_assert_eq(books_await_exit(), 0);
}

Test(stopping, a_daemon_for_one_match_exits_after_it_or_if_nobody_comes)
{
    OPEN_BOOKS("--exit-when-empty");
    give_it_time_to_stop();
    tw_client *ann = books_join(NULL, "ann");
    player_leave(books_join(NULL, "bob"));
    expect_ticks(ann, 20);
    player_leave(ann);
    cr_assert_eq(books_await_exit(), 0);
    books_await("the last player has left");

    OPEN_BOOKS("--exit-when-empty", "--join-timeout", "0.1");
    cr_assert_eq(books_await_exit(), 0);
    books_await("nobody came");
}

Test(stopping, a_drain_waits_for_a_player_whose_seat_is_held)
{
    OPEN_BOOKS("--client-timeout", "2");
    tw_client *ann = books_join_and_vanish("ann");
    kill(books.pid, SIGUSR1);
    books_await("draining");
    give_it_time_to_stop();
    cr_assert_null(strstr(process_log(&books), "shutting down"));
    AWAIT(strstr(process_log(&books), "resumed as 'ann'"), expect_ticks(ann, 1));
    player_leave(ann);
    cr_assert_eq(books_await_exit(), 0);
    books_await("shutting down: drained");
}

Test(stopping, a_login_that_the_game_refuses_is_not_the_match)
{
    OPEN_BOOKS("--exit-when-empty");
    expect_closed(books_knock(NULL, "outlaw"), "no outlaws");
    give_it_time_to_stop();
    cr_assert_null(strstr(process_log(&books), "shutting down"));
    player_leave(books_join(NULL, "ann"));
    cr_assert_eq(books_await_exit(), 0);
}

static void expect_saving_but_impatient_stop(void)
{
    kill(books.pid, SIGTERM);
    cr_assert_eq(books_await_exit(), 1);
    books_await("exiting without it");
    cr_assert(file_exists("state/default.save"));
}

Test(stopping, healthy_sessions_are_saved_though_stuck_ones_hold_every_worker)
{
    file_write("jam", "");
    OPEN_BOOKS("--workers", "1", "--state-dir", "state", "--autosave", "0", "--stuck-timeout",
               "0.3");
    books_knock("red", "jam");
    books_await("in the system jam");
    expect_saving_but_impatient_stop();
    cr_assert_not(file_exists("state/red.save"));
}

Test(stopping, new_code_that_hangs_as_it_loads_does_not_keep_the_daemon)
{
    OPEN_BOOKS("--state-dir", "state", "--autosave", "0");
    file_write("jam-setup", "");
    kill(books.pid, SIGHUP);
    books_await("reloading on SIGHUP");
    expect_saving_but_impatient_stop();
}

Test(stopping, a_game_that_hangs_as_it_stops_does_not_keep_the_daemon)
{
    OPEN_BOOKS("--state-dir", "state", "--autosave", "0");
    file_write("jam-stop", "");
    expect_saving_but_impatient_stop();
}
