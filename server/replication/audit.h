/* Writes the audits of protocol/codec/audit.h. */
#ifndef SERVER_REPLICATION_AUDIT_H
#define SERVER_REPLICATION_AUDIT_H

#include "server/replication/subscriber.h"

/* Posts this tick's audit to the workbench's outbox, and sets the tick of the next. False when
 * memory runs out. */
bool audit_send(subscriber *to, const roster *entities, workbench *bench, uint32_t tick_rate);

#endif
