/* After a restart with --journal: delivers again what was pending between sessions, such as game
 * messages, parties, and the writes of characters. */
#ifndef SERVER_HOSTING_SCHEDULING_REDELIVERY_H
#define SERVER_HOSTING_SCHEDULING_REDELIVERY_H

#include "server/hosting/host/host_table.h"

/* Once a host has its session, and before the session's calls start. */
void redelivery_take_recovered(session_host *host);

/* Once all sessions are back, and before any ticks. It runs the loop until the parties have
 * arrived, or for a few seconds. */
void redelivery_resume_transfers(session_manager *manager);

#endif
