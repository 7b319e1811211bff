/* Takes the host's handoffs (server/calls/handoff.h) from the inbox. */
#ifndef SERVER_SESSION_TRANSFERS_HANDOFFS_H
#define SERVER_SESSION_TRANSFERS_HANDOFFS_H

#include "server/session/state.h"

/* Before all else in the first tick: despawns the restored copies that are no longer valid. */
void handoffs_drop_stale_copies(session *self, const message_batch *inbox);

void handoffs_handle(session *self, const message *item);

#endif
