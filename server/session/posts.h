/* The messages that a game gets from other sessions and from its backend, and its topics. */
#ifndef SERVER_SESSION_POSTS_H
#define SERVER_SESSION_POSTS_H

#include "server/session/state.h"

/* Checks the descriptions of the game's `messages`. */
bool posts_check_kinds(const session *self, error *problem);

void posts_handle(session *self, const message *item);

#endif
