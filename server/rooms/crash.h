/* One last line in the log when the process crashes: the signal, and whose work it came in. */
#ifndef SERVER_ROOMS_CRASH_H
#define SERVER_ROOMS_CRASH_H

#include "server/ecs/executor.h"

struct room;

/* Handles the fatal signals, each of which then takes its course. Before any thread is started. */
void crash_watch(void);

/* Says which room this thread works for from now on, or NULL. Returns the one before. */
const struct room *crash_blame(const struct room *item);

/* Runs jobs on the room's workers, and blames the room on each thread that helps. */
executor crash_blaming_executor(struct room *item);

#endif
