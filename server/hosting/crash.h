/* One last line in the log when the process crashes: the signal, and where in which session. */
#ifndef SERVER_HOSTING_CRASH_H
#define SERVER_HOSTING_CRASH_H

#include "server/ecs/executor.h"
#include "server/session/location.h"

/* What a session is doing, for other threads and signal handlers to read. */
typedef struct activity {
    const char *session;
    const executor *workers; /* optional */
    location_stack location; /* for the session_config of each of its worlds */
} activity;

/* Names the system, callback or observer that the session is in, from its creation to its end. Any
 * thread, and safe in a signal handler. */
location_text activity_locate(activity *self);

/* Handles the fatal signals, and then lets each have its usual effect. Call it before any thread is
 * started. */
void crash_watch(void);

/* Says which session this thread works for from now on, or NULL. Returns the previous one. */
activity *crash_set_activity(activity *current);

/* Runs jobs on the activity's workers, and sets the activity on each thread that helps. */
executor crash_executor(activity *current);

#endif
