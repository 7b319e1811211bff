/* A game's store and its file, through the real daemon. */
#include "tests/support/api.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(daemon, .init = scratch_enter, .fini = scratch_remove);

#define START_KEEPER(...) START_DAEMON(&tickwired, "--game", "keeper", __VA_ARGS__)

/* The rest are more fields of the game's Step. */
static void step(enum tw_store_action action, const char *collection, const char *key,
                 const char *rest)
{
    api(200,
        "POST " DEFAULT
        "/events {'name':'Step','value':{'action':%d,'collection':'%s','key':'%s'%s}}",
        action, collection, key, rest);
}

static unsigned long count_threads(void)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/task", tickwired.pid);
    cr_assert_eq(stat(path, &status), 0);
    return status.st_nlink;
}

Test(daemon, the_file_and_the_thread_come_with_the_first_call)
{
    START_KEEPER("--state-dir", "state");
    unsigned long threads = count_threads();
    cr_assert_not(file_exists("state/store.sqlite"));
    step(TW_STORE_SET_SCORE, "wins", "ann", ",'value':'[1]','score':-4");
    tickwired_await_log("row ann: score -4, rank 1, value [1].");
    cr_assert_eq(count_threads(), threads + 1);
    struct stat status;
    cr_assert(stat("state/store.sqlite", &status) == 0 && (status.st_mode & 0777) == 0600);

    step(TW_STORE_PUT, "wins", "ann", ",'value':'2','if_version':1");
    tickwired_await_log("conflict: 'ann' in 'wins' exists already");
    step(TW_STORE_PUT, "wins", "ann", ",'value':'two'");
    tickwired_await_log("failure: a value was refused: not JSON");
    step(TW_STORE_PUT, "wins", "ann", "");
    tickwired_await_log("TW_STORE_PUT needs a .value");
    api(200, "GET /metrics");
    assert_contains(api_text, "tickwire_calls_total{service=\"store\",outcome=\"failed\"} 2\n");
    tickwired_stop();
}

Test(daemon, without_a_state_directory_it_is_in_memory)
{
    START_KEEPER("--workers", "1");
    step(TW_STORE_ADD_SCORE, "wins", "ann", ",'score':4");
    step(TW_STORE_ADD_SCORE, "wins", "ann", ",'score':4");
    tickwired_await_log("row ann: score 8");
    tickwired_stop();
    cr_assert_not(file_exists("store.sqlite") || file_exists(":memory:"));
}

Test(daemon, the_manuals_game_counts_visits)
{
    START_DAEMON(&tickwired, "--game", "manual_store");
    for (int visit = 1; visit <= 2; visit++) {
        tw_client *ann =
            player_connect(&(tw_client_options){ tickwired.address, .guest_key = "ann" });
        tickwired_await_log(visit == 1 ? "visit 1, rank 1" : "visit 2, rank 1");
        player_leave(ann);
        tickwired_await_log(" left");
    }
    tickwired_stop();
}

/* The score in the log's last line that starts so. */
static long last_score(const char *start)
{
    long score = 0;
    for (const char *at = process_log(&tickwired); (at = strstr(at, start)); at++)
        score = strtol(at + strlen(start), NULL, 10);
    return score;
}

Test(daemon, a_kill_loses_no_acknowledged_write_and_splits_no_transaction)
{
    long acknowledged = 0;
    for (int round = 0; round < 6; round++) {
        START_KEEPER("--store", "sqlite:counts.db", "--set", "counting=yes");
        long left =
            strtol(tickwired_await_log("row left: score ") + strlen("row left: score "), NULL, 10);
        long right = strtol(tickwired_await_log("row right: score ") + strlen("row right: score "),
                            NULL, 10);
        cr_assert(left > acknowledged && left == right, "%ld, %ld, %ld", acknowledged, left, right);
        REPEAT_FOR(0.013 * round, (void)0);
        acknowledged = last_score("row right: score ");
        process_kill(&tickwired);
    }
}

Test(daemon, a_store_of_version_1_opens_whole)
{
    file_copy(VERSION_1_STORE, "old.db");
    START_KEEPER("--store", "sqlite:old.db");
    step(TW_STORE_GET, "heroes", "zoë", "");
    tickwired_await_log("row zoë: score 0, rank 0, value {\"level\":3}.");
    step(TW_STORE_GET, "wins", "bob", "");
    tickwired_await_log("row bob: score 7, rank 2, value \"Bob\".");
    step(TW_STORE_ADD_SCORE, "wins", "cy", ",'score':9,'if_version':5");
    tickwired_await_log("row cy: score 7, rank 3, value null.");
    tickwired_stop();
}

static void run_sql(const char *path, const char *sql)
{
    sqlite3 *handle;
    cr_assert(!sqlite3_open(path, &handle) && !sqlite3_exec(handle, sql, NULL, NULL, NULL));
    sqlite3_close(handle);
}

static void expect_refused(const char *cause)
{
    static char before[1 << 20], after[1 << 20];
    static process refused;
    size_t size = file_read("bad.db", before, sizeof before);
    START(&refused, "tickwired", "--listen", "127.0.0.1:0", "--store", "sqlite:bad.db");
    process_expect_failure(&refused, 1, cause);
    START(&refused, "tickwired", "--check-config", "--store", "sqlite:bad.db");
    process_expect_failure(&refused, 1, cause);
    cr_assert(file_read("bad.db", after, sizeof after) == size && memcmp(before, after, size) == 0);
    remove("bad.db");
    remove("bad.db-wal");
}

Test(daemon, a_file_that_it_cannot_use_is_refused_and_left_as_it_is)
{
    file_write("bad.db", "a shopping list, which is longer than the first words of a header");
    expect_refused("cannot use the store bad.db: file is not a database");
    run_sql("bad.db", "CREATE TABLE accounts (name TEXT)");
    expect_refused("it is another program's database");

    file_copy(VERSION_1_STORE, "bad.db");
    run_sql("bad.db", "PRAGMA journal_mode = DELETE; INSERT INTO migrations VALUES (999)");
    expect_refused("its format is version 999");

    file_copy(VERSION_1_STORE, "bad.db");
    FILE *file = fopen("bad.db", "r+b");
    fseek(file, 4 * 4096L, SEEK_SET);
    fputs("scribbles", file);
    fclose(file);
    expect_refused("it is damaged");
    file_copy(VERSION_1_STORE, "bad.db");
    cr_assert_eq(truncate("bad.db", 3 * 4096L), 0);
    expect_refused("malformed");
}

Test(daemon, a_bad_address_is_refused)
{
    static process refused;
    START(&refused, "tickwired", "--listen", "127.0.0.1:0", "--store", "game.db");
    process_expect_failure(&refused, 1, "bad --store: expected sqlite:PATH");
    START(&refused, "tickwired", "--listen", "127.0.0.1:0", "--store", "sqlite:no/game.db");
    process_expect_failure(&refused, 1, "cannot keep the store in no: No such file");
}
