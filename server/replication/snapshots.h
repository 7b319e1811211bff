/* Writes one client's packets for one tick. */
#ifndef SERVER_REPLICATION_SNAPSHOTS_H
#define SERVER_REPLICATION_SNAPSHOTS_H

#include "server/replication/subscriber.h"

/* Posts at least a header to the workbench's outbox. False when memory runs out. */
bool snapshots_send(subscriber *to, const roster *entities, workbench *bench, uint64_t now_us);

#endif
