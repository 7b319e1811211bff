/* The server of the test that is running: the daemon's session manager, on the virtual clock and
 * the memory network. A function that cannot do its job fails the test. */
#ifndef SERVER_HARNESS_TEST_SERVER_H
#define SERVER_HARNESS_TEST_SERVER_H

#include "server/harness/memory_network.h"
#include "server/hosting/manager.h"

#include <tickwire/test.h>

typedef struct test_server_options {
    loaded_game *code;
    const char *folder; /* an empty one, for its state */
    uint64_t seed;
} test_server_options;

void test_server_open(const test_server_options *options, const tw_test *test);

/* After its clients have been destroyed. */
void test_server_close(void);

/* Runs every session for one tick of the default session. */
void test_server_advance(void);

/* Does all that is due now, without letting time pass. */
void test_server_settle(void);

memory_network *test_server_network(void);
services *test_server_services(void);

/* NULL if it is not running. No name is the default session's. */
session *test_server_session(const char *name);

/* How many ticks TW_AWAIT waits. */
uint32_t test_server_patience(void);

#endif
