/* Reloading, draining and the other things that an operator does to the real daemon. */
#include "tests/daemon/books.h"

#include <signal.h>
#include <unistd.h>

#define GAMES LIBRARIES_FOLDER "/tickwire/games/"

TestSuite(operating, .init = scratch_enter, .fini = scratch_remove);

static void expect_edition(tw_client *client, uint32_t edition)
{
    expect_ticks(client, 3);
    AWAIT(purse_of(client).edition == edition, expect_ticks(client, 1));
}

Test(operating, a_reload_keeps_every_world_and_player)
{
    file_copy(GAMES "ledger.so", "game.so");
    OPEN_BOOKS("--game", "game.so");
    tw_client *ann = books_join(NULL, "ann"), *bob = books_join("red", "bob");
    tw_entity entity = entity_of(ann);
    file_copy(GAMES "ledger_2.so", "game.so");
    expect_ticks(ann, 10);
    Purse before = purse_of(ann);
    cr_assert_eq(before.edition, 1);

    kill(books.pid, SIGHUP);
    expect_edition(ann, 2);
    expect_edition(bob, 2);
    cr_assert(entity_of(ann) == entity && purse_of(ann).coins > before.coins);
    cr_assert_eq(tw_client_get_status(ann)->tick_rate, 50);
    books_await("session red: edition 2 finds 10 whole");
    expect_edition(books_join("blue", "cy"), 2);
    books_close();
}

Test(operating, a_reload_that_fails_leaves_the_old_code_running)
{
    file_copy(GAMES "ledger.so", "game.so");
    OPEN_BOOKS("--game", "game.so");
    tw_client *ann = books_join(NULL, "ann");

    static const char *const attempts[][2] = {
        { GAMES "ledger_3.so", "Entry.count was saved as u32" },
        { GAMES "too_new.so", "tw_from_the_future" },
        { GAMES "probe.so", "its world is of the game 'ledger', not 'probe'" },
    };
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++) {
        file_copy(attempts[i][0], "game.so");
        kill(books.pid, SIGHUP);
        books_await(attempts[i][1]);
    }
    cr_assert_eq(truncate("game.so", 5000), 0);
    kill(books.pid, SIGHUP);
    books_await("the old code runs on: cannot load the game: the file is cut short");
    expect_edition(ann, 1);
    expect_edition(books_join("red", "bob"), 1);
    books_close();
}

Test(operating, a_watched_game_is_reloaded_when_its_file_changes)
{
    file_copy(GAMES "ledger.so", "game.so");
    OPEN_BOOKS("--game", "game.so", "--watch");
    tw_client *ann = books_join(NULL, "ann");
    file_copy(GAMES "ledger_2.so", "game.so");
    expect_edition(ann, 2);
    books_close();
}

Test(operating, a_drain_takes_nobody_new_and_ends_with_the_last_player)
{
    OPEN_BOOKS("--state-dir", "state");
    tw_client *ann = books_join("red", "ann");
    kill(books.pid, SIGUSR1);
    books_await("draining");
    expect_closed(books_knock("red", "bob"), "the server is draining");
    expect_ticks(ann, 20);
    player_leave(ann);
    cr_assert_eq(books_await_exit(), 0);
    cr_assert(books_await("shutting down: drained") && file_exists("state/red.save"));
}

Test(operating, a_drain_has_a_deadline)
{
    OPEN_BOOKS("--drain-timeout", "0.2");
    tw_client *ann = books_join(NULL, "ann");
    kill(books.pid, SIGUSR1);
    expect_closed(ann, "the server is shutting down");
    cr_assert_eq(books_await_exit(), 0);
}

Test(operating, a_daemon_for_one_match_exits_after_it_or_if_nobody_comes)
{
    OPEN_BOOKS("--exit-when-empty");
    REPEAT_FOR(0.3, nap());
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

Test(operating, a_stuck_session_is_reported_with_its_system)
{
    file_write("jam", "");
    OPEN_BOOKS("--stuck-timeout", "0.3");
    books_knock("red", "jam");
    assert_contains(books_await("session red has been stuck for"), "in the system jam");
    unlink("jam");
    books_await("session red is no longer stuck");
    books_close();
}

Test(operating, a_session_is_held_to_its_limit_of_entities)
{
    START(&books, "tickwired", "--check-config", "--game", "ledger", "--max-entities", "9");
    process_expect_failure(&books, 1, "limited to 9 entities");
}

Test(operating, a_config_file_is_checked_without_touching_the_state_directory)
{
    file_write("game.ini",
               "game = ledger\nstate-dir = state\nlog-format = json\n[set]\nentries = 3\n");
    START(&books, "tickwired", "--config", "game.ini", "--check-config");
    cr_assert(process_wait(&books) == 0 && !file_exists("state"));
    START(&books, "tickwired", "--config", "game.ini", "--check-config", "--set", "entries=x");
    process_expect_failure(&books, 1, "\"level\":\"error\"");
    START(&books, "tickwired", "--check-config", "--ticket-secret-file", "absent");
    process_expect_failure(&books, 1, "absent");

    setenv("TICKWIRE_CONFIG", "game.ini", true);
    setenv("TICKWIRE_STATEDIR", "hidden", true);
    START_DAEMON(&books, "--workers", "1");
    books_await("\"session\":\"default\",\"message\":\"session default: edition 1 finds 3 whole");
    books_await("the variable TICKWIRE_STATEDIR is no option");
    cr_assert_null(strstr(books.text, "hidden"));
    books_close();
}
