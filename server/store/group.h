/* Group commit. Flushing the disk takes far longer than a write, so the calls that are waiting
 * share one transaction, each within a savepoint of its own. */
#ifndef SERVER_STORE_GROUP_H
#define SERVER_STORE_GROUP_H

#include "server/store/fair_queue.h"
#include "server/store/operations/job.h"

/* Gives the next call that is waiting, or NULL. */
typedef service_call *group_source(void *context);

/* Runs and finishes `first`. If that writes, so it does more calls from the source. The database's
 * status is then that of the last transaction. Each call must name an operation, and its time is
 * charged to its session in the queue. */
void group_run(database *db, service_call *first, fair_queue *charged, group_source *source,
               void *context);

#endif
