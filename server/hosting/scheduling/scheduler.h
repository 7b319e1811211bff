/* Decides what each session does next. A session has at most one job with the workers. When that
 * ends, or its timer fires, or a step of a save ends, the next job starts: a tick if one is due, or
 * else a save's capture, or else a world job. */
#ifndef SERVER_HOSTING_SCHEDULING_SCHEDULER_H
#define SERVER_HOSTING_SCHEDULING_SCHEDULER_H

#include "server/hosting/host/host_table.h"

void scheduler_create(session_host *host);

/* Call it whenever something has changed for the host. */
void scheduler_advance(session_host *host);

/* For the manager's `jobs`. */
void scheduler_on_jobs_done(void *context, dispatched_job *first);

#endif
