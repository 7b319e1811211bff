/* Closes the connections and player slots that the server has decided to end. */
#ifndef SERVER_SESSION_PLAYERS_EVICTION_H
#define SERVER_SESSION_PLAYERS_EVICTION_H

#include "server/session/state.h"

/* Closes a slot that was marked for it, has timed out, or whose player is gone. Returns whether it
 * did: the slot may then be freed. */
bool eviction_check(session *self, player_slot *slot);

/* For a session that has ended: closes its connections, and any that the inbox opens. */
void eviction_close_all(session *self, const message_batch *inbox);

#endif
