/* How a hosted session stops running: when it does, and what its clients and requests are told. The
 * scheduler starts the jobs that follow. */
#ifndef SERVER_HOSTING_SCHEDULING_SHUTDOWN_H
#define SERVER_HOSTING_SCHEDULING_SHUTDOWN_H

#include "server/hosting/host/host_table.h"

/* Does nothing if the host is in this state already, or in one that overrules it. */
void shutdown_begin(session_host *host, host_state state);

/* Each of these also disconnects the clients. */
void shutdown_end(session_host *host);
void shutdown_fail(session_host *host);

/* After a tick: begins a shutdown if the game has ended, or the session was empty for too long. */
void shutdown_if_due(session_host *host, uint64_t now_us);

/* After the final save: returns to HOST_RUNNING if the session is needed after all, and says so. */
bool shutdown_cancel_if_needed(session_host *host);

/* After a host's last save. Closes its journal, or deletes it. If that takes time, it is false and
 * the host is busy until `resume` is called. */
bool shutdown_end_journal(session_host *host, void (*resume)(session_host *host));

/* Frees the name and fails the waiting requests. The first goes before JOB_DESTROY, and the second
 * after it. */
void shutdown_free_name(session_host *host);
void shutdown_finish(session_host *host);

#endif
