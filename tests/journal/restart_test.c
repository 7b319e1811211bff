/* What comes back after a stop, a crash, a failure and a replay that goes wrong. */
#include "server/journal/record.h"
#include "tests/journal/fixture.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>

TestSuite(restart, .init = scratch_enter, .fini = scratch_remove);

static void await_crash(void)
{
    siginfo_t ended = { 0 };
    AWAIT(ended.si_pid,
          (tally_poll(), waitid(P_PID, (id_t)tickwired.pid, &ended, WEXITED | WNOHANG | WNOWAIT)));
    process_kill(&tickwired);
    tally_poll();
}

static void stop_daemon(void)
{
    kill(tickwired.pid, SIGTERM);
    AWAIT(strstr(process_log(&tickwired), "default ended after"), tally_poll());
    cr_assert_eq(process_wait(&tickwired), 0, "%s", process_log(&tickwired));
}

Test(restart, a_match_goes_on_in_a_new_daemon_with_new_code)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "ann");
    stop_daemon();
    cr_assert_null(strstr(process_log(&tickwired), "a player departs"));
    tally_start("tally_2");
    assert_contains(process_log(&tickwired), "after replaying 0 ticks");
    AWAIT(tally_of(ann).edition == 2, tally_poll());
    expect_all_pings_heard(ann);
    expect_calls_made_once();
    tally_stop();
}

Test(restart, a_drain_ends_the_logins_and_the_journal)
{
    START_JOURNALED("tally", "--drain-timeout", "0");
    process_await_listening(&tickwired);
    tw_client *ann = player_join(tickwired.address, NULL, "ann");
    kill(tickwired.pid, SIGUSR1);
    expect_closed(ann, "the server is shutting down");
    cr_assert_eq(tickwired_await_exit(), 0);
    assert_contains(process_log(&tickwired), "a player departs");
    cr_assert(file_exists("state/default.save"));
    cr_assert_not(file_exists("state/default.journal"));
}

static bool any_file_contains(const char *pattern, const char *text)
{
    bool is_found = false;
    glob_t files;
    cr_assert_eq(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        is_found |= file_contains(files.gl_pathv[i], text);
    globfree(&files);
    return is_found;
}

Test(restart, an_edit_and_a_reload_come_back)
{
    file_copy(GAMES "tally.so", "game.so");
    tally_start("game.so");
    tally_player *ann = tally_join(NULL, "ann");
    file_copy(GAMES "tally_2.so", "game.so");
    api(200, "POST /v1/reload");
    api(200, "POST " DEFAULT "/pause");
    api(200, "PATCH " DEFAULT "/entities/%llu {'components':{'Tally':{'luck':7}}}",
        (unsigned long long)entity_of(ann->client));
    process_kill(&tickwired);
    tally_start("game.so");
    AWAIT(tally_of(ann).luck == 7, tally_poll());
    expect_all_pings_heard(ann);
    cr_assert_eq(metric("tickwire_partial_recoveries_total"), 0);
    tally_stop();
}

Test(restart, a_token_is_replayed_but_is_in_no_file)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "annabel");
    process_kill(&tickwired);
    cr_assert(any_file_contains("state/default.journal/*", "annabel"));
    cr_assert_not(any_file_contains("state/default.journal/*", TALLY_TOKEN));
    tally_start("tally");
    expect_beats(ann);
    cr_assert_eq(tally_of(ann).luck, 1);
    tally_stop();
}

static journal_kind last_record_of(const char *path)
{
    static uint8_t bytes[4 << 20];
    cr_assert(file_exists(path), "%s", process_log(&tickwired));
    size_t size = file_read(path, bytes, sizeof bytes);
    journal_reader reader;
    cr_assert(journal_reader_open(&reader, bytes, size, &(error){ 0 }));
    journal_record record = { 0 };
    while (journal_read(&reader, &record) == JOURNAL_RECORD)
        continue;
    return record.kind;
}

Test(restart, a_crash_is_undone_without_the_event_that_caused_it)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "ann"), *bob = tally_join(NULL, "bob");
    bob->forgives = true;
    send_mischief(bob, MISCHIEF_CRASH);
    await_crash();
    tally_start("tally");
    cr_assert_geq(recovered_tick("default"), player_tick(ann->client));
    assert_contains(tickwired.text, "whose events under way are dropped");
    cr_assert_eq(last_record_of("state/default.journal-crashed"), JOURNAL_UNFINISHED);
    expect_beats(bob);
    expect_all_pings_heard(ann);

    send_mischief(bob, MISCHIEF_CRASH);
    await_crash();
    tally_start("tally");
    assert_contains(process_log(&tickwired), "is set aside");
    api(201, "POST /v1/sessions {'name':'default'}");
    cr_assert_geq(recovered_tick("default"), player_tick(ann->client));
    tally_stop();
}

/* It hangs for as long as there is no file named "release". */
static tally_player *start_and_hang(void)
{
    START_JOURNALED("tally", "--stuck-timeout", "1");
    process_await_listening(&tickwired);
    tally_player *ann = tally_join(NULL, "ann");
    send_mischief(ann, MISCHIEF_HANG);
    AWAIT(strstr(process_log(&tickwired), "for Mischief from"), tally_poll());
    return ann;
}

Test(restart, a_stuck_tick_is_undone_without_the_event_that_caused_it)
{
    tally_player *ann = start_and_hang();
    ann->forgives = true;
    process_kill(&tickwired);
    tally_start("tally");
    assert_contains(process_log(&tickwired), "whose events under way are dropped");
    expect_beats(ann);
    tally_stop();
}

Test(restart, a_tick_that_was_only_slow_is_no_crash)
{
    start_and_hang();
    cr_assert(file_exists("state/default.journal/crash"));
    file_write("release", "");
    AWAIT(!file_exists("state/default.journal/crash"), tally_poll());
    tally_stop();
}

Test(restart, a_replay_stops_before_the_first_tick_that_differs)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "ann");
    send_mischief(ann, MISCHIEF_READ_PROCESS_ID);
    AWAIT(strstr(process_log(&tickwired), "stamped on tick "), tally_poll());
    unsigned long tick = strtoul(strstr(tickwired.text, "stamped on tick ") + 16, NULL, 10);
    expect_beats(ann);
    process_kill(&tickwired);

    ann->forgives = true;
    tally_start("tally");
    cr_assert_eq(recovered_tick("default"), tick - 1, "%s", tickwired.text);
    char expected[64];
    snprintf(expected, sizeof expected, "tick %lu differs in Stamp", tick);
    assert_contains(tickwired.text, expected);
    cr_assert_null(strstr(tickwired.text, "stamped on"));
    cr_assert(file_exists("state/default.journal-differed"));
    cr_assert_eq(metric("tickwire_partial_recoveries_total"), 1);
    expect_beats(ann);
    tally_stop();
}

Test(restart, old_journal_is_deleted)
{
    START_JOURNALED("tally", "--empty-timeout", "0.1");
    process_await_listening(&tickwired);
    char first[256];
    snprintf(first, sizeof first, "%s", newest_journal());
    api(200, "POST " DEFAULT "/save");
    AWAIT(!file_exists(first), nap());
    cr_assert_eq(journal_file_count(), 1);

    tw_client *ann = player_join(tickwired.address, "hut", "ann");
    player_join(tickwired.address, "cave", "bob");
    cr_assert(file_exists("state/hut.journal") && file_exists("state/cave.journal"));
    api(200, "DELETE /v1/sessions/cave");
    cr_assert_not(file_exists("state/cave.journal"));
    player_leave(ann);
    tickwired_await_log("session hut ended");
    cr_assert(file_exists("state/hut.save") && !file_exists("state/hut.journal"));
    tally_stop();
}

Test(restart, it_needs_a_state_directory_and_saves)
{
    START(&tickwired, "tickwired", "--journal");
    process_expect_failure(&tickwired, 2, "--journal needs a --state-dir");
    START_JOURNALED("tally", "--autosave", "0");
    process_expect_failure(&tickwired, 2, "--journal needs an --autosave above 0");
    START_JOURNALED("tally", "--store", "postgresql:///game?host=/nonexistent");
    process_expect_failure(&tickwired, 2, "cannot be used with PostgreSQL");
}
