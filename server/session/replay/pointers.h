/* Which values may refer to memory outside the world. Such a value means nothing in another
 * process, so only the game's `restore` can supply it there. */
#ifndef SERVER_SESSION_REPLAY_POINTERS_H
#define SERVER_SESSION_REPLAY_POINTERS_H

#include "server/session/state.h"

/* True if eight aligned bytes of it belong to no field, or if it is transient in a game that has a
 * `stop` to free things with. The input never does. */
bool pointers_may_be_in(session *self, const tw_component *component);

/* Copies the bytes that no field describes. */
void pointers_copy(session *self, const tw_component *component, void *to, const void *from);

#endif
