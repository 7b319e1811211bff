/* Decides when the game's `depart` is called: once as each login ends, and once as a player who has
 * no login leaves the world. */
#ifndef SERVER_SESSION_PLAYERS_DEPARTURES_H
#define SERVER_SESSION_PLAYERS_DEPARTURES_H

#include "server/session/state.h"

/* Ends the login of the player's slot, if it has one. Until departures_finish, the game may be told
 * in other ways, and may despawn the player. Departures do not nest. */
void departures_begin(session *self, tw_entity player, enum tw_depart_cause cause,
                      bool leaves_world);

/* Calls `depart` if it is still due, and then despawns a player that leaves the world. */
void departures_finish(session *self);

/* Both of the above, for a player that stays in the world. */
void departures_end_login(session *self, tw_entity player, enum tw_depart_cause cause);

/* For the observer of tw_player, while the player still has its components. */
void departures_on_player_removed(session *self, tw_entity player);

/* For a session that will not tick again. There are no departures after these. */
void departures_end_all(session *self, enum tw_depart_cause cause);

#endif
