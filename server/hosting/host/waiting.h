/* A session welcomes clients in its next tick. While that is overdue, the loop's thread tells them
 * why, so that they do not take the silence for a dead server. */
#ifndef SERVER_HOSTING_HOST_WAITING_H
#define SERVER_HOSTING_HOST_WAITING_H

#include "server/hosting/host/host.h"

/* Appends a "waiting" for each such client, or a CLOSE for a new one that has waited too long. */
void waiting_write_notices(const session_host *host, uint64_t now_us, message_batch *outbox);

/* Sends those, if they are due. Call it several times a second. */
void waiting_notify(session_host *host, uint64_t now_us);

#endif
