/* Lets a client into a session: as a new player, as one who logs in again, or as one who resumes.
 */
#ifndef SERVER_SESSION_ADMISSION_H
#define SERVER_SESSION_ADMISSION_H

#include "server/session/state.h"

/* Gives the client a player slot, or refuses it. */
void admission_handle_open(session *self, const message *open);

/* For a slot that is SLOT_CONNECTED. */
void admission_send_welcome(session *self, player_slot *slot);

#endif
