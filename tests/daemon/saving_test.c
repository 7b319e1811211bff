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
    kill(tickwired.pid, SIGTERM);
    cr_assert_eq(tickwired_await_exit(), 0);

    START_WITH_SAVES("--autosave", "0");
    tickwired_await_log("session red: edition 1 finds 10 whole");
    cr_assert_neq(entity_of(ledger_join("red", "bob")), entity);
    ann = ledger_join("red", "ann");
    cr_assert(entity_of(ann) == entity && purse_of(ann).coins > coins);
    tickwired_stop();
}

Test(saving, the_game_can_request_a_save_and_ending_deletes_it)
{
    START_WITH_SAVES("--autosave", "0");
    tw_client *ann = ledger_join("red", "ann");
    cr_assert_not(file_exists("state/red.save"));
    ledger_join("red", "save");
    tickwired_await_log("session red saved at tick");
    cr_assert(file_exists("state/red.save"));

    ledger_connect("red", "end");
    expect_closed(ann, "the ledger is closed");
    tickwired_await_log("session red ended");
    cr_assert_not(file_exists("state/red.save"));
    tickwired_stop();
}

Test(saving, an_empty_session_is_saved_and_restored_when_a_player_joins)
{
    START_WITH_SAVES("--empty-timeout", "0");
    player_leave(ledger_join("red", "ann"));
    tickwired_await_log("session red ended");
    tickwired_stop();

    START_WITH_SAVES("--max-saves", "2");
    cr_assert_null(strstr(process_log(&tickwired), "session red"));
    expect_closed(ledger_connect("blue", "bob"), "the session failed");
    tickwired_await_log("2 sessions have saves, and --max-saves is 2");
    ledger_join("red", "ann");
    tickwired_await_log("session red restored at tick");
    tickwired_stop();
}

Test(saving, a_damaged_save_is_named_and_the_one_before_is_used)
{
    START_WITH_SAVES("--autosave", "0.02");
    AWAIT(file_exists("state/default.previous"), nap());
    tickwired_stop();
    cr_assert_eq(truncate("state/default.save", 100), 0);

    START_WITH_SAVES("--autosave", "0");
    tickwired_await_log("default.save is set aside as default.damaged-1");
    tickwired_await_log("session default restored at tick");
    tickwired_await_log("finds 10 whole");
    tickwired_stop();
}

Test(saving, a_changed_game_restores_the_world_or_leaves_its_files_untouched)
{
    START_WITH_SAVES("--autosave", "0");
    tickwired_await_log("finds 10 whole");
    tickwired_stop();

    START(&tickwired, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", "--state-dir",
          "state", "--game", "ledger_3");
    process_expect_failure(&tickwired, 1, "Entry.count was saved as u32 and is now string");
    cr_assert(file_exists("state/default.save") && !file_exists("state/default.previous"));

    START_WITH_SAVES("--game", "ledger_2");
    tickwired_await_log("session default restored");
    tickwired_await_log("edition 2 finds 10 whole");
    tickwired_stop();
}

Test(saving, a_second_daemon_cannot_share_the_directory)
{
    static process second;
    START_WITH_SAVES("--autosave", "0");
    START(&second, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", "--state-dir", "state",
          "--game", "ledger");
    process_expect_failure(&second, 1, "another daemon is using the state directory");
    tickwired_stop();
}

static void limit_file_size(rlim_t bytes)
{
    cr_assert_eq(
        prlimit(tickwired.pid, RLIMIT_FSIZE, &(struct rlimit){ bytes, RLIM_INFINITY }, NULL), 0);
}

Test(saving, a_full_disk_stops_no_play_and_unloads_no_world)
{
    START_WITH_SAVES("--set", "entries=5000", "--autosave", "0.1", "--empty-timeout", "0");
    limit_file_size(100000);
    tw_client *ann = ledger_join(NULL, "ann");
    player_leave(ledger_join("red", "bob"));
    tickwired_await_log(
        "error   session red was not saved: cannot write red.partial: File too large");
    expect_ticks(ann, 20);
    cr_assert_null(strstr(process_log(&tickwired), "session red ended"));

    limit_file_size(RLIM_INFINITY);
    tickwired_await_log("session red saved at tick");
    limit_file_size(100000);
    kill(tickwired.pid, SIGTERM);
    cr_assert_eq(tickwired_await_exit(), 1);
    tickwired_await_log("not every session was saved");
}

static uint64_t last_number_after(const char *prefix)
{
    uint64_t number = 0;
    for (const char *at = process_log(&tickwired); (at = strstr(at, prefix));)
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
        tickwired_await_log("finds 50000 whole");
        cr_assert_geq(last_number_after("restored at tick "), finished, "%s", tickwired.text);
        cr_assert_null(strstr(tickwired.text, "set aside"), "%s", tickwired.text);
        if (!round)
            tickwired_await_log("saved at tick");
        usleep(random_below(&random, 150000));
        process_kill(&tickwired);

        uint64_t saved = last_number_after("saved at tick ");
        finished = saved > finished ? saved : finished;
        partial_files += unlink("state/default.partial") == 0;
    }
    cr_assert_gt(finished, 0);
    cr_log_info("%ld of %ld kills left a partial file", partial_files, rounds + 1);
}
