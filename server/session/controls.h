/* Hands each player's input for the tick to the entities that the player owns. */
#ifndef SERVER_SESSION_CONTROLS_H
#define SERVER_SESSION_CONTROLS_H

#include "server/session/state.h"

void controls_apply(session *self);

#endif
