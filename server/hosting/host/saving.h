/* A save takes three steps: memory is prepared, the world is captured into it, and it is written.
 * Only the capture needs the session. The other two run on libuv's pool. */
#ifndef SERVER_HOSTING_HOST_SAVING_H
#define SERVER_HOSTING_HOST_SAVING_H

#include "server/hosting/host/host_table.h"

/* For a session that has just been created. */
void saving_begin_autosaves(session_host *host);

/* Starts the next step, unless that is a JOB_CAPTURE, in which case it returns true. When a step on
 * the pool ends, libuv calls `after`, which must call saving_end_step. Its data is the host. */
bool saving_advance(session_host *host, uv_after_work_cb after);
void saving_write_capture(session_host *host, uv_after_work_cb after);
void saving_end_step(session_host *host);

/* Whether the final save or delete of a host that is no longer running has ended. */
bool saving_is_final(const session_host *host);

#endif
