/* Copies each player's input for the tick to the entities that the player owns. */
#ifndef SERVER_SESSION_CLIENTS_INPUTS_H
#define SERVER_SESSION_CLIENTS_INPUTS_H

#include "server/session/state.h"

void inputs_apply(session *self);

#endif
