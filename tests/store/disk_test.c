/* SQLite on a disk that is full or broken. */
#include "tests/store/fixture.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(disk, .init = store_set_up, .fini = store_tear_down);

static atomic_uint flushes;
static atomic_bool flushes_fail;

/* SQLite calls this one in place of the C library's. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int fdatasync(int descriptor)
{
    flushes++;
    if (!flushes_fail)
        return fsync(descriptor);
    errno = EIO;
    return -1;
}

Test(disk, a_write_is_flushed_before_its_reply_and_waiting_writes_share_a_flush)
{
    DO(TW_STORE_PUT, "c", "k", "0");
    flushes = 0;
    DO(TW_STORE_PUT, "c", "k", "1");
    cr_assert_eq(flushes, 1);
    DO(TW_STORE_GET, "c", "k");
    cr_assert_eq(flushes, 1);

    backend_lock();
    tw_entity last = 0;
    for (int i = 0; i < 1000; i++)
        last = store_start(0, STEPS({ TW_STORE_PUT, "c", "k", "2" }));
    backend_unlock();
    store_await(last);
    cr_assert_lt(flushes, 250);
}

Test(disk, a_failed_flush_leaves_the_outcome_unknown)
{
    DO(TW_STORE_PUT, "c", "k", "1");
    flushes_fail = true;
    const tw_reply *reply = TRY(TW_STORE_PUT, "c", "k", "2");
    cr_assert(reply->outcome == TW_OUTCOME_UNKNOWN && !reply->row_count);
    assert_contains(reply->error, "disk I/O error");
    flushes_fail = false;
    DO(TW_STORE_PUT, "c", "k", "3");
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

Test(disk, a_full_disk_fails_only_the_writes_that_do_not_fit)
{
    DO(TW_STORE_PUT, "c", "k", "1");
    limit_files(500000);
    backend_lock();
    tw_entity small = store_start(0, STEPS({ TW_STORE_ADD_SCORE, "c", "small", .score = 1 }));
    tw_entity large = store_start(0, STEPS({ TW_STORE_PUT, "c", "k", json_of_size(600000) }));
    tw_entity read = store_start(0, STEPS({ TW_STORE_GET, "c", "k" }));
    backend_unlock();
    cr_assert_eq(only_row(store_await(small))->score, 1);
    expect_failure(store_await(large), "no room to write");
    cr_assert_str_eq(only_row(store_await(read))->value, "1");

    limit_files(RLIM_INFINITY);
    DO(TW_STORE_PUT, "c", "k", json_of_size(600000));
}

Test(disk, a_store_that_could_not_be_made_is_made_once_there_is_room)
{
    for (rlim_t bytes = 0; bytes <= 40000; bytes += 10000) {
        limit_files(bytes);
        const tw_reply *reply = TRY(TW_STORE_PUT, "c", "k", "1");
        limit_files(RLIM_INFINITY);
        expect_failure(reply, "no room to write");
    }
    DO(TW_STORE_PUT, "c", "k", "1");
}

Test(disk, the_store_starts_on_a_full_disk_and_works_once_there_is_room)
{
    DO(TW_STORE_PUT, "c", "k", "1");
    store_restart();
    limit_files(1000);
    store_restart();
    const tw_reply *reply = TRY(TW_STORE_PUT, "c", "k", "2");
    limit_files(RLIM_INFINITY);
    expect_failure(reply, "no room to write");
    cr_assert_str_eq(DO(TW_STORE_GET, "c", "k")->value, "1");
}
