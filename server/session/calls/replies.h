/* Gives each call's reply to the logins that wait for it, or else to the game. */
#ifndef SERVER_SESSION_CALLS_REPLIES_H
#define SERVER_SESSION_CALLS_REPLIES_H

#include "server/session/state.h"

void replies_handle(session *self, const message *item);

/* Answers the calls that an earlier run began and a save has brought back. */
void replies_give_up_restored(session *self);

#endif
