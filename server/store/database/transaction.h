/* Runs a transaction to its end. The daemons of a fleet write at the same time, and take no locks.
 * When the database finds that two transactions conflict, one runs again, and if that keeps
 * happening it runs alone. So writes to different rows scale, and none starves. */
#ifndef SERVER_STORE_DATABASE_TRANSACTION_H
#define SERVER_STORE_DATABASE_TRANSACTION_H

#include "server/store/database/database.h"

/* It may be called several times, and only the last one takes effect. */
typedef void transaction_body(database *db, void *context);

/* True once it has committed. Otherwise the database has the status. In a fleet, one that writes
 * fails unless the daemon still has its lease. */
bool transaction_run(database *db, database_access access, uint32_t wait_ms, transaction_body *body,
                     void *context);

/* For a body. Unless no other transaction can be writing, it fails this one, to be run again so. */
bool transaction_require_exclusive(database *db);

#endif
