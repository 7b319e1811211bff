/* Lets a client into a session: as a new player, as one who logs in again, or as one who resumes.
 * Also closes the connections and player slots that the server has decided to end. */
#ifndef SERVER_SESSION_ADMISSION_H
#define SERVER_SESSION_ADMISSION_H

#include "server/session/state.h"

/* Gives the client a player slot, or refuses it. */
void admission_handle_open(session *self, const message *open);

/* Closes each slot that was marked for it, has timed out, or whose player is gone. Welcomes the
 * other clients that have just connected. */
void admission_update_slots(session *self);

/* For a session that has ended: closes its connections, and any that the inbox opens. */
void admission_close_all(session *self, const message_batch *inbox);

#endif
