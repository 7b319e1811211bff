/* The table of requests for a quick match. server/calls/directory_call.h has the operation. Any
 * daemon's round may match any daemon's entries, so none is the leader. */
#ifndef SERVER_STORE_OPERATIONS_MATCH_QUEUE_H
#define SERVER_STORE_OPERATIONS_MATCH_QUEUE_H

#include "server/store/operations/job.h"

bool match_queue_run_round(store_job *job);

#endif
