#include "tests/limits/stall_meter.h"

#include "tests/support/await.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <tickwire/client.h>
#include <unistd.h>

enum { MAX_THREADS = 256, POLL_MS = 4 };

typedef struct thread_times {
    double ran_s[MAX_THREADS];
    double waited_s; /* by all */
} thread_times;

static int schedstats[MAX_THREADS];
static size_t thread_count;
static tw_client *client;
static pthread_t thread;
static atomic_bool is_closing;
static _Atomic double longest_s;

static thread_times read_times(void)
{
    thread_times times = { 0 };
    for (size_t i = 0; i < thread_count; i++) {
        char text[80] = "", *rest;
        if (pread(schedstats[i], text, sizeof text - 1, 0) <= 0)
            continue; /* the thread has ended */
        times.ran_s[i] = strtod(text, &rest) / 1e9;
        times.waited_s += strtod(rest, NULL) / 1e9;
    }
    return times;
}

static double stall_of(double gap_s, const thread_times *before, const thread_times *after)
{
    double stall_s = gap_s - (after->waited_s - before->waited_s);
    for (size_t i = 0; i < thread_count; i++)
        stall_s = fmax(stall_s, fmin(gap_s, after->ran_s[i] - before->ran_s[i]));
    return stall_s;
}

/* Returns the time from now to the start of the last poll that found no new tick. If this thread is
 * late, that is only less than the true gap. */
static double await_tick(void)
{
    const tw_client_status *status = tw_client_get_status(client);
    double start_s = clock_now_seconds(), gap_s = 0;
    for (uint64_t tick = status->tick; !is_closing;) {
        poll(&(struct pollfd){ (int)tw_client_socket(client), .events = POLLIN }, 1, POLL_MS);
        double now_s = clock_now_seconds();
        tw_client_poll(client, now_s);
        if (status->tick != tick)
            break;
        gap_s = now_s - start_s;
    }
    return gap_s;
}

static void *measure(void *unused)
{
    for (thread_times before = read_times(), after; !is_closing; before = after) {
        double gap_s = await_tick();
        after = read_times();
        double stall_s = stall_of(gap_s, &before, &after);
        if (stall_s > longest_s)
            longest_s = stall_s;
    }
    return unused;
}

void stall_meter_open(const process *daemon)
{
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/schedstat", daemon->pid);
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc <= MAX_THREADS);
    for (thread_count = 0; thread_count < found.gl_pathc; thread_count++)
        schedstats[thread_count] = open(found.gl_pathv[thread_count], O_RDONLY | O_CLOEXEC);
    globfree(&found);
    cr_assert_gt(read_times().ran_s[0], 0, "this kernel does not count a thread's time");

    client = tw_client_connect(&(tw_client_options){ daemon->address, .name = "meter" });
    AWAIT(tw_client_get_status(client)->tick, tw_client_poll(client, clock_now_seconds()));
    cr_assert_eq(pthread_create(&thread, NULL, measure, NULL), 0);
}

void stall_meter_close(void)
{
    is_closing = true;
    pthread_join(thread, NULL);
    cr_expect_str_empty(tw_client_error(client));
    tw_client_destroy(client);
    while (thread_count)
        close(schedstats[--thread_count]);
}

double stall_meter_take(void)
{
    return atomic_exchange(&longest_s, 0);
}
