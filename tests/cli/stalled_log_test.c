/* A process that logs to a pipe, whose reader stops, or keeps up. */
#include "common/cli/log.h"
#include "common/cli/output_queue.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each line takes about 940 bytes. */
enum { FITTING_LINES = OUTPUT_QUEUE_BYTES / 960, FLOOD_LINES = 2 * FITTING_LINES };

static struct {
    pid_t pid;
    FILE *log;
    int write_end; /* the child's standard output and error */
} child;

/* The child runs `body` and exits as a program does. */
static void start_child(void (*body)(void), int flags)
{
    int ends[2];
    cr_assert(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, flags) == 0);
    child.pid = fork();
    if (!child.pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        if (!log_start(&(error){ 0 }))
            _exit(EXIT_FAILURE);
        body();
        log_flush();
        _exit(EXIT_SUCCESS);
    }
    child.log = fdopen(ends[0], "r");
    child.write_end = ends[1];
}

static void await_child(void)
{
    int status;
    AWAIT(waitpid(child.pid, &status, WNOHANG), (void)0);
    cr_assert_eq(status, 0);
}

typedef struct log_summary {
    uint64_t lines, dropped;
    char last[1024];
} log_summary;

/* Reads to the end, and checks that the numbered lines are whole and in order. */
static log_summary read_log(void)
{
    log_summary summary = { 0 };
    close(child.write_end);
    for (long previous = -1; fgets(summary.last, sizeof summary.last, child.log);) {
        const char *number = strstr(summary.last, "line 0"),
                   *note = strstr(summary.last, "dropped");
        if (number && (strlen(number) != 906 || atol(number + 5) <= previous))
            cr_assert_fail("after line %ld came %s", previous, summary.last);
        previous = number ? atol(number + 5) : previous;
        summary.lines += number != NULL;
        summary.dropped += note ? strtoull(note + strlen("dropped"), NULL, 10) : 0;
    }
    fclose(child.log);
    await_child();
    return summary;
}

static log_summary read_log_after_flood(void)
{
    AWAIT(file_exists("flooded"), (void)0);
    file_write("reading", "");
    return read_log();
}

static void log_lines(int count)
{
    for (int i = 0; i < count; i++)
        log_info("line %0900d", i);
}

static void flood(void)
{
    log_lines(FLOOD_LINES);
    for (int i = 0; i < FLOOD_LINES; i++) {
        printf("%900d\n", i);
        fprintf(stderr, "%900d\n", i);
    }
}

static void log_crash(void)
{
    log_from_signal(NULL, (const char *const[]){ "crashed", NULL });
    _exit(EXIT_SUCCESS);
}

static void flood_and_crash(void)
{
    flood();
    log_crash();
}

static void burst_and_crash(void)
{
    log_lines(FITTING_LINES);
    fputs("unfinished", stderr);
    log_crash();
}

static void burst(void)
{
    log_lines(FITTING_LINES);
}

static void await_reader(void)
{
    close(creat("flooded", 0600));
    while (!file_exists("reading"))
        nap();
}

static void flood_and_wait(void)
{
    log_lines(FLOOD_LINES);
    uint64_t dropped = log_dropped_lines();
    await_reader();
    log_flush();
    log_info("%" PRIu64 " were counted", dropped);
}

TestSuite(stalled_log, .init = scratch_enter, .fini = scratch_remove);

Test(stalled_log, neither_logging_nor_printing_nor_the_exit_blocks)
{
    start_child(flood, 0);
    await_child();
    cr_assert_not(fcntl(child.write_end, F_GETFL) & O_NONBLOCK);
}

Test(stalled_log, a_crash_does_not_block)
{
    start_child(flood_and_crash, 0);
    await_child();
}

Test(stalled_log, a_reader_that_comes_back_is_told_how_many_lines_were_dropped)
{
    start_child(flood_and_wait, 0);
    log_summary summary = read_log_after_flood();
    cr_assert(summary.lines >= FITTING_LINES && summary.dropped > 0);
    cr_assert_eq(summary.lines + summary.dropped, FLOOD_LINES);
    cr_assert_eq(strtoull(strstr(summary.last, "info") + 4, NULL, 10), summary.dropped);
}

Test(stalled_log, a_burst_before_the_exit_is_not_lost_even_on_a_non_blocking_pipe)
{
    start_child(burst, O_NONBLOCK);
    cr_assert_eq(read_log().lines, FITTING_LINES);
}

Test(stalled_log, a_crashs_line_follows_all_that_was_queued)
{
    start_child(burst_and_crash, 0);
    log_summary summary = read_log();
    cr_assert_eq(summary.lines, FITTING_LINES);
    cr_assert_str_eq(summary.last + strlen("2026-12-26T07:13:40.952Z"), " error   crashed\n");
}

/* Only standard error is stalled. Standard output fails, and then works. */
static void flood_and_lose_a_printed_line(void)
{
    log_lines(FLOOD_LINES);
    dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
    uint64_t dropped = log_dropped_lines();
    puts("lost");
    while (log_dropped_lines() == dropped)
        nap();
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    puts("written");
    await_reader();
}

Test(stalled_log, a_failed_write_is_reported_even_in_a_log_that_is_full)
{
    start_child(flood_and_lose_a_printed_line, 0);
    log_summary summary = read_log_after_flood();
    cr_assert_eq(summary.lines + summary.dropped, FLOOD_LINES + 1);
}

static void use_the_streams_as_a_game_may(void)
{
    printf("line %0900d\n", fileno(stdout));
    log_flush();
    pid_t forked = fork();
    if (!forked) {
        fprintf(stderr, "line %0900d\n", fileno(stderr));
        _exit(EXIT_SUCCESS);
    }
    waitpid(forked, NULL, 0);
    if (!freopen("own.log", "w", stdout) || puts("own") < 0 || fflush(stdout) || fclose(stderr))
        _exit(EXIT_FAILURE);
    log_info("line %0900d", 3);
}

Test(stalled_log, the_standard_streams_survive_fork_freopen_and_fclose)
{
    start_child(use_the_streams_as_a_game_may, 0);
    cr_assert_eq(read_log().lines, 3);
    cr_assert(file_exists("own.log"));
}
