/* The table of a fleet's daemons. A daemon's row is its lease: without it, none of its transactions
 * can write (transaction.h). server/calls/fleet_call.h describes the operations. */
#ifndef SERVER_STORE_OPERATIONS_DAEMONS_H
#define SERVER_STORE_OPERATIONS_DAEMONS_H

#include "server/store/operations/job.h"

/* Each is a transaction. The first sets the database's `daemon` to an id that is never reused. */
bool daemons_join(database *db, uint32_t lease_ms);
bool daemons_leave(database *db);

bool daemons_renew(store_job *job);
bool daemons_survey(store_job *job);
bool daemons_revoke(store_job *job);

#endif
