/* The part of a session's journal that its runner keeps: the steps of each job, and a new file at
 * each save. Each function does nothing for a runner that has no journal. */
#ifndef SERVER_HOSTING_RUNNER_RUNNER_JOURNAL_H
#define SERVER_HOSTING_RUNNER_RUNNER_JOURNAL_H

#include "server/journal/writer.h"
#include "server/saves/save.h"
#include "server/session/replay/replay.h"

typedef struct session_runner session_runner;

/* All zero without --journal. */
typedef struct runner_journal {
    /* Any thread may use these. */
    journal_set *directory;
    journal_writer *writer;
    atomic_bool wants_file; /* the next job ends by beginning one */

    session_record record; /* of the job that is running */
    bool is_recording;
    bool is_erased;       /* the session may yet go on, with a new file */
    bool at_startup;      /* no other session has ticked since this one last did */
    bool follows_failure; /* for the next file's header */

    /* From a recovery, for the host to take. */
    bool is_recovered;
    pending_list recovered;
} runner_journal;

/* What turns a captured world into the checkpoint of a new file. */
typedef struct journal_capture {
    journal_mark mark;
    journal_header header;
    byte_array secrets;
} journal_capture;

/* Gives the runner a journal. False when memory runs out. */
bool runner_journal_open(session_runner *runner, journal_set *directory, bool at_startup);

/* Any thread. Whether so much has been written that the session should be saved early. */
bool runner_journal_is_long(const session_runner *runner);

/* For the session as it is now. */
journal_header runner_journal_header(const session_runner *runner);

/* The first bytes of a finished save's checksum. Zero for NULL. */
uint64_t runner_journal_save_id(const save_bytes *bytes);

/* After each job that leaves a session, before anything that it made can leave the runner. */
void runner_journal_after_job(session_runner *runner);

/* In place of that, after a tick that failed. The tick's calls are dropped, since it may run again.
 */
void runner_journal_after_failure(session_runner *runner);

/* As runner_capture, but with a journal the save is also a checkpoint. */
bool runner_journal_capture(session_runner *runner, save_bytes *bytes, journal_capture *capture,
                            error *problem);

/* Any thread, around the write of a finished save. The first is also for deleting the saves, and
 * `bytes` is then NULL. The store must have the characters that left before `tick`. */
void runner_journal_before_save(session_runner *runner, const save_bytes *bytes);
void runner_journal_after_save(session_runner *runner, const save_bytes *bytes, uint64_t tick,
                               const journal_capture *capture);

#endif
