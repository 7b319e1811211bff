/* The part of a checkpoint that is about the world: its transient values, its order and its
 * rewind history. */
#ifndef SERVER_SESSION_REPLAY_CHECKPOINT_WORLD_H
#define SERVER_SESSION_REPLAY_CHECKPOINT_WORLD_H

#include "server/session/replay/serializer.h"
#include "server/session/state.h"

/* Restores the save once more, and so undoes the game's `start` or `restore`. Only the values that
 * may hold pointers stay as the game left them. */
bool checkpoint_reload_world(session *self, error *problem);

/* The game's observers must be silent for reading, as for the function above. */
void checkpoint_serialize_world(session *self, serializer *stream);

#endif
