/* The table that gives each running session of a fleet one daemon. A row's daemon is zero while the
 * session waits for one to adopt it. Its run is that of the host, and zero until there is one. */
#ifndef SERVER_STORE_OPERATIONS_OWNERS_H
#define SERVER_STORE_OPERATIONS_OWNERS_H

#include "server/store/operations/job.h"

/* Zero if it has none. */
uint64_t owners_find(database *db, const char *session);

/* Each gives a session to a daemon, unless another has it, and returns the owner either way. The
 * second is for a host of this daemon. */
uint64_t owners_assign(database *db, const char *session, uint64_t daemon);
uint64_t owners_acquire(database *db, const char *session, uint64_t run);

/* Whether the session runs on another daemon, or is about to be restored on any. */
bool owners_is_elsewhere(database *db, const char *session);

/* Those of its sessions that have saves then wait for another daemon. */
void owners_release_all(database *db, uint64_t daemon);

/* Operations of server/calls/fleet_call.h. The first is the survey's part about sessions. */
bool owners_survey(store_job *job);
bool owners_adopt(store_job *job);
bool owners_release(store_job *job);

#endif
