/* The messages that a game gets from other sessions and from its backend, and its topics. */
#ifndef SERVER_SESSION_CALLS_GAME_MESSAGES_H
#define SERVER_SESSION_CALLS_GAME_MESSAGES_H

#include "server/session/state.h"

/* Checks the descriptions of the game's `messages`. */
bool game_messages_check_kinds(const session *self, error *problem);

void game_messages_handle(session *self, const message *item);

#endif
