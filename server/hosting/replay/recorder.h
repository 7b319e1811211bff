/* Records a runner's session to a file, in the journal's format. Use it within a job. */
#ifndef SERVER_HOSTING_REPLAY_RECORDER_H
#define SERVER_HOSTING_REPLAY_RECORDER_H

#include "server/hosting/runner/runner.h"

typedef struct recording_report {
    bool is_running;
    const char *file; /* the latest, in the config's `record_dir`; NULL if there has been none */
    uint64_t first_tick, last_tick, bytes;
    const char *ending; /* why it ended by itself, or NULL */
} recording_report;

/* Begins a new file, unless one is being written. */
bool recorder_start(session_runner *runner, error *problem);
void recorder_stop(session_runner *runner);

/* Its texts last until the next call for this runner. */
recording_report recorder_describe(const session_runner *runner);

/* At the end of each job that leaves a session, before the journal takes the job's steps. It also
 * starts and stops as the config and the game ask. The second is for a tick that has failed. */
void recorder_after_job(session_runner *runner, bool is_creation);
void recorder_after_failure(session_runner *runner);

/* After the session has been destroyed. */
void recorder_free(session_runner *runner);

#endif
