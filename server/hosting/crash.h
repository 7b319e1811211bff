/* One last line in the log when the process crashes: the signal, and where in which session. */
#ifndef SERVER_HOSTING_CRASH_H
#define SERVER_HOSTING_CRASH_H

#include "server/ecs/executor.h"

#include <tickwire/ecs.h>

/* What a session is doing, for other threads and signal handlers to read. */
typedef struct activity {
    const char *session;
    const tw_world *_Atomic ticking; /* NULL outside a tick, where the world may be replaced */
    const executor *workers;         /* optional */
} activity;

/* The end of a sentence: the words, and then the system's name or "". */
typedef struct activity_location {
    const char *words, *system;
} activity_location;

/* Any thread, and safe in a signal handler. */
activity_location activity_locate(const activity *self);

/* Handles the fatal signals, and then lets each have its usual effect. Call it before any thread is
 * started. */
void crash_watch(void);

/* Says which session this thread works for from now on, or NULL. Returns the previous one. */
const activity *crash_set_activity(const activity *current);

/* Runs jobs on the activity's workers, and sets the activity on each thread that helps. */
executor crash_executor(activity *current);

#endif
