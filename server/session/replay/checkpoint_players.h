/* The part of a checkpoint that is about clients: the player slots and what waits in them, the
 * events and requests that are under way, and the logins that wait. */
#ifndef SERVER_SESSION_REPLAY_CHECKPOINT_PLAYERS_H
#define SERVER_SESSION_REPLAY_CHECKPOINT_PLAYERS_H

#include "server/session/replay/serializer.h"
#include "server/session/state.h"

/* `secrets` takes the tokens when writing. */
void checkpoint_serialize_players(session *self, serializer *stream, byte_array *secrets);

#endif
