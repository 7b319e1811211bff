/* Ends each of the clients' requests exactly once: by the game's answer, or when it is too late. */
#ifndef SERVER_SESSION_CLIENTS_REQUESTS_H
#define SERVER_SESSION_CLIENTS_REQUESTS_H

#include "server/session/state.h"

/* Before the first tick. */
void requests_init(session *self);

/* Once a tick, after the game has run. */
void requests_expire(session *self);

#endif
