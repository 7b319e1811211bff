/* The manager's part in a restart with --journal: how a session's journal ends, and how what was
 * under way between sessions goes on after their recovery. */
#ifndef SERVER_HOSTING_RESTARTING_H
#define SERVER_HOSTING_RESTARTING_H

#include "server/hosting/table.h"

/* After a host's last save. Closes its journal, or deletes it. If that takes time, it is false and
 * the host is busy until `resume` is called. */
bool restarting_end_journal(session_host *host, void (*resume)(session_host *host));

/* Once a host has its session, and before the session's calls start. */
void restarting_take_recovered(session_host *host);

/* Once all sessions are back, and before any ticks. It runs the loop until the parties have
 * arrived, or for a few seconds. */
void restarting_resume_transfers(session_manager *manager);

#endif
