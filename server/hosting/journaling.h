/* Keeps a session's journal up to date: its steps after each job, and a new file at each save. Each
 * function does nothing for a runner that has no journal. */
#ifndef SERVER_HOSTING_JOURNALING_H
#define SERVER_HOSTING_JOURNALING_H

#include "server/hosting/runner.h"

/* Any thread. Whether so much has been written that the session should be saved early. */
bool journaling_is_long(const session_runner *runner);

/* For the session as it is now. */
journal_header journaling_header(const session_runner *runner);

/* The first bytes of a finished save's checksum. Zero for NULL. */
uint64_t journaling_save_id(const save_bytes *bytes);

/* After each job that leaves a session, before anything that it made can leave the runner. */
void journaling_after_job(session_runner *runner);

/* In place of that, after a tick that failed. The tick's calls are dropped, since it may run again.
 */
void journaling_after_failure(session_runner *runner);

/* As runner_capture, but with a journal the save is also a checkpoint. */
bool journaling_capture(session_runner *runner, save_bytes *bytes, journal_capture *capture,
                        error *problem);

/* Any thread, around the write of a finished save. The first is also for deleting the saves, and
 * `bytes` is then NULL. The store must have the characters that left before `tick`. */
void journaling_before_save(session_runner *runner, const save_bytes *bytes);
void journaling_after_save(session_runner *runner, const save_bytes *bytes, uint64_t tick,
                           const journal_capture *capture);

#endif
