/* The players of a world that comes from a save, or from the session that a reload replaces. */
#ifndef SERVER_SESSION_PLAYERS_RESTORED_H
#define SERVER_SESSION_PLAYERS_RESTORED_H

#include "server/session/state.h"

/* The first runs before the game's `restore`, and the second after it.
 * The players are then away, unless the predecessor has them connected. Each is false, with
 * the predecessor untouched, when memory runs out. */
bool players_index_restored(session *self, const session *predecessor);
bool players_restore_slots(session *self, session *predecessor);

#endif
