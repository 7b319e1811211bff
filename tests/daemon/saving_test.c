/* The real daemon with a state directory. */
#define _GNU_SOURCE
#include "common/base/random.h"
#include "tests/daemon/fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define START_WITH_SAVES(...) \
    START_LEDGER("--state-dir", "state", "--log-level", "debug", __VA_ARGS__)

TestSuite(saving, .init = scratch_enter, .fini = scratch_remove);

Test(saving, a_player_who_was_connected_at_shutdown_gets_their_entity_back)
{
    START_WITH_SAVES("--autosave", "0");
    tw_client *ann = ledger_join("red", "ann");
    expect_ticks(ann, 10);
    tw_entity entity = entity_of(ann);
    uint32_t coins = purse_of(ann).coins;
    kill(ledger_daemon.pid, SIGTERM);
    cr_assert_eq(ledger_await_exit(), 0);

    START_WITH_SAVES("--autosave", "0");
    ledger_await("session red: edition 1 finds 10 whole");
    cr_assert_neq(entity_of(ledger_join("red", "bob")), entity);
    ann = ledger_join("red", "ann");
    cr_assert(entity_of(ann) == entity && purse_of(ann).coins > coins);
    ledger_stop();
}

Test(saving, the_game_can_request_a_save_and_ending_deletes_it)
{
    START_WITH_SAVES("--autosave", "0");
    tw_client *ann = ledger_join("red", "ann");
    cr_assert_not(file_exists("state/red.save"));
    ledger_join("red", "save");
    ledger_await("session red saved at tick");
    cr_assert(file_exists("state/red.save"));

    ledger_connect("red", "end");
    expect_closed(ann, "the ledger is closed");
    ledger_await("session red ended");
    cr_assert_not(file_exists("state/red.save"));
    ledger_stop();
}

Test(saving, an_empty_session_is_saved_and_restored_when_a_player_joins)
{
    START_WITH_SAVES("--empty-timeout", "0");
    player_leave(ledger_join("red", "ann"));
    ledger_await("session red ended");
    ledger_stop();

    START_WITH_SAVES("--max-saves", "2");
    cr_assert_null(strstr(process_log(&ledger_daemon), "session red"));
    expect_closed(ledger_connect("blue", "bob"), "the session failed");
    ledger_await("2 sessions have saves, and --max-saves is 2");
    ledger_join("red", "ann");
    ledger_await("session red restored at tick");
    ledger_stop();
}

Test(saving, a_damaged_save_is_named_and_the_one_before_is_used)
{
    START_WITH_SAVES("--autosave", "0.02");
    AWAIT(file_exists("state/default.previous"), nap());
    ledger_stop();
    cr_assert_eq(truncate("state/default.save", 100), 0);

    START_WITH_SAVES("--autosave", "0");
    ledger_await("default.save is set aside as default.damaged-1");
    ledger_await("session default restored at tick");
    ledger_await("finds 10 whole");
    ledger_stop();
}

Test(saving, a_changed_game_restores_the_world_or_leaves_its_files_untouched)
{
    START_WITH_SAVES("--autosave", "0");
    ledger_await("finds 10 whole");
    ledger_stop();

    START(&ledger_daemon, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", "--state-dir",
          "state", "--game", "ledger_3");
    process_expect_failure(&ledger_daemon, 1, "Entry.count was saved as u32 and is now string");
    cr_assert(file_exists("state/default.save") && !file_exists("state/default.previous"));

    START_WITH_SAVES("--game", "ledger_2");
    ledger_await("session default restored");
    ledger_await("edition 2 finds 10 whole");
    ledger_stop();
}

Test(saving, a_second_daemon_cannot_share_the_directory)
{
    static process second;
    START_WITH_SAVES("--autosave", "0");
    START(&second, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", "--state-dir", "state",
          "--game", "ledger");
    process_expect_failure(&second, 1, "another daemon is using the state directory");
    ledger_stop();
}

static void limit_file_size(rlim_t bytes)
{
    cr_assert_eq(
        prlimit(ledger_daemon.pid, RLIMIT_FSIZE, &(struct rlimit){ bytes, RLIM_INFINITY }, NULL),
        0);
}

Test(saving, a_full_disk_stops_no_play_and_unloads_no_world)
{
    START_WITH_SAVES("--set", "entries=5000", "--autosave", "0.1", "--empty-timeout", "0");
    limit_file_size(100000);
    tw_client *ann = ledger_join(NULL, "ann");
    player_leave(ledger_join("red", "bob"));
    ledger_await("error   session red was not saved: cannot write red.partial: File too large");
    expect_ticks(ann, 20);
    cr_assert_null(strstr(process_log(&ledger_daemon), "session red ended"));

    limit_file_size(RLIM_INFINITY);
    ledger_await("session red saved at tick");
    limit_file_size(100000);
    kill(ledger_daemon.pid, SIGTERM);
    cr_assert_eq(ledger_await_exit(), 1);
    ledger_await("not every session was saved");
}

static uint64_t last_number_after(const char *prefix)
{
    uint64_t number = 0;
    for (const char *at = process_log(&ledger_daemon); (at = strstr(at, prefix));)
        number = strtoull(at += strlen(prefix), NULL, 10);
    return number;
}

/* Saves run back to back, so most kills interrupt one. Set KILL_ROUNDS=200 for a longer test. */
Test(saving, after_kill_9_the_world_is_whole_and_no_older_than_the_last_finished_save)
{
    const char *rounds_text = getenv("KILL_ROUNDS");
    uint64_t random = 9, finished = 0;
    long rounds = rounds_text ? strtol(rounds_text, NULL, 10) : 5, partial_files = 0;
    for (long round = 0; round <= rounds; round++) {
        START_WITH_SAVES("--set", "entries=50000", "--autosave", "0.001");
        ledger_await("finds 50000 whole");
        cr_assert_geq(last_number_after("restored at tick "), finished, "%s", ledger_daemon.text);
        cr_assert_null(strstr(ledger_daemon.text, "set aside"), "%s", ledger_daemon.text);
        if (!round)
            ledger_await("saved at tick");
        usleep(random_below(&random, 150000));
        process_kill(&ledger_daemon);

        uint64_t saved = last_number_after("saved at tick ");
        finished = saved > finished ? saved : finished;
        partial_files += unlink("state/default.partial") == 0;
    }
    cr_assert_gt(finished, 0);
    cr_log_info("%ld of %ld kills left a partial file", partial_files, rounds + 1);
}
