/* The tests of one file, in C or in Lua. Each runs in a child process, and the results are printed
 * in the Test Anything Protocol. */
#ifndef SERVER_HARNESS_TEST_LIST_H
#define SERVER_HARNESS_TEST_LIST_H

#include "server/harness/test_server.h"

typedef struct test_run_options {
    loaded_game *code;
    uint64_t seed;
    const char *filter; /* optional: a part of the names of those to run */
    uint32_t timeout_s;
    bool verbose;
} test_run_options;

/* The position of the test that this process runs, in the order in which they were added. */
uint32_t test_list_current(void);

/* False if any fails, or none matches. */
bool test_list_run(const test_run_options *options);

#endif
