/* One last line in the log when the process crashes: the signal, and where in which session. */
#ifndef SERVER_HOSTING_RUNNER_CRASH_H
#define SERVER_HOSTING_RUNNER_CRASH_H

#include "server/ecs/executor.h"
#include "server/hosting/runner/quarantine.h"
#include "server/hosting/runner/runner_journal.h"
#include "server/session/location.h"

/* What a session is doing, for other threads and signal handlers to read. */
typedef struct activity {
    const char *session;
    const executor *workers;       /* optional */
    const quarantine *crashes;     /* where a crash is recorded */
    const runner_journal *journal; /* likewise */
    location_stack location;       /* for the session_config of each of its worlds */
} activity;

/* Names the system, callback or observer that the session is in, from its creation to its end. Any
 * thread, and safe in a signal handler. */
location_text activity_locate(activity *self);

/* Calls `report` for a fatal signal, which then has its usual effect, and for a game that calls
 * exit. Call it before any thread is started. */
void crash_watch(void (*report)(const char *cause));

/* The daemon's `report`: records the crash for the next start, and logs it. */
void crash_record_and_log(const char *cause);

/* The session that this thread works for, or NULL. */
activity *crash_current_activity(void);

/* Says which session this thread works for from now on, or NULL. Returns the previous one. */
activity *crash_set_activity(activity *current);

/* Runs jobs on the activity's workers, and sets the activity on each thread that helps. */
executor crash_executor(activity *current);

#endif
