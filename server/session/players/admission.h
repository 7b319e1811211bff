/* Decides whether a client may enter a session: as a new player, as one who logs in again, as one
 * who resumes, or by a transfer. */
#ifndef SERVER_SESSION_PLAYERS_ADMISSION_H
#define SERVER_SESSION_PLAYERS_ADMISSION_H

#include "server/calls/handoff.h"
#include "server/session/state.h"

/* Gives the client a player slot, refuses it, or lets it wait for a call. */
void admission_handle_open(session *self, const message *open);

/* Tries again the logins that wait for this reply. False if there are none. */
bool admission_handle_reply(session *self, const tw_reply *reply);

/* Finishes the login that waits for this character. */
void admission_handle_claim(session *self, const handoff *claimed);

/* Its slot is reserved, and `admit` is not asked. */
void admission_handle_arrival(session *self, const handoff_player *player, const char *from);

#endif
