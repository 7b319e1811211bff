/* Each test has a process of its own, so a failure simply ends it. */
#ifndef SERVER_HARNESS_FAILURE_H
#define SERVER_HARNESS_FAILURE_H

#include "common/base/error.h"

_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1);

/* Optional. Prints where the test is, after the message. */
extern void (*test_print_location)(void);

static inline void test_require_memory(bool allocated)
{
    if (!allocated)
        test_fail("out of memory");
}

#endif
