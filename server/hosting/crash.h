/* One last line in the log when the process crashes: the signal, and whose work it came in. */
#ifndef SERVER_HOSTING_CRASH_H
#define SERVER_HOSTING_CRASH_H

#include "server/ecs/executor.h"

struct session_host;

/* Handles the fatal signals, each of which then takes its course. Before any thread is started. */
void crash_watch(void);

/* Says which room this thread works for from now on, or NULL. Returns the one before. */
const struct session_host *crash_blame(const struct session_host *item);

/* Runs jobs on the room's workers, and blames the room on each thread that helps. */
executor crash_blaming_executor(struct session_host *item);

#endif
