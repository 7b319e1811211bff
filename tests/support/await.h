/* Waiting for real sockets and processes, whose timing a test cannot control. */
#ifndef TESTS_SUPPORT_AWAIT_H
#define TESTS_SUPPORT_AWAIT_H

#include "common/cli/clock.h"

#include <criterion/criterion.h>
#include <string.h>
#include <time.h>

/* Long, since only a failing test waits this long. */
#define AWAIT_LIMIT_SECONDS 30

static inline void nap(void)
{
    nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

/* Repeats `step` until `condition` holds. If it never does, the test fails with the message. */
#define AWAIT_OR_FAIL(condition, step, ...)                                                      \
    for (double limit_ = clock_now_seconds() + AWAIT_LIMIT_SECONDS; (step), !(condition); nap()) \
        if (clock_now_seconds() > limit_)                                                        \
    cr_assert_fail(__VA_ARGS__)

#define AWAIT(condition, step) AWAIT_OR_FAIL((condition), (step), "never happened: %s", #condition)

#define REPEAT_FOR(seconds, step)                                                            \
    for (double end_ = clock_now_seconds() + (seconds); (step), clock_now_seconds() < end_;) \
    nap()

#define assert_contains(text, part)                                                   \
    do {                                                                              \
        const char *text_ = (text), *part_ = (part);                                  \
        cr_assert_not_null(strstr(text_, part_), "'%s' is not in: %s", part_, text_); \
    } while (0)

#endif
