/* The daemon of a test that has only one, with all that such a test needs. */
#ifndef TESTS_SUPPORT_TICKWIRED_H
#define TESTS_SUPPORT_TICKWIRED_H

#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#define GAMES LIBRARIES_FOLDER "/tickwire/games/"

/* The test starts it, with START_DAEMON. */
extern process tickwired;

/* Disconnects every player, and stops the daemon. */
void tickwired_stop(void);

/* Waits until the log contains `part`, and returns the log from there on. */
const char *tickwired_await_log(const char *part);

/* Polls the players until the daemon exits, and returns its status. */
int tickwired_await_exit(void);

/* Likewise until it ends in any way. Returns what waitpid gives. */
int tickwired_await_crash(void);

#endif
