/* Players as entities: finding one by its id, and what the game hears as they come and go. */
#ifndef SERVER_SESSION_PLAYERS_H
#define SERVER_SESSION_PLAYERS_H

#include "server/session/state.h"

/* Before the world has entities. */
bool players_watch(session *self);

/* Zero if there is none. */
tw_entity players_find(const session *self, const char *id);

/* Zero if the world has no room. The game is not told yet. */
tw_entity players_spawn(session *self, const tw_player *who);

/* Neither tells the game what it knows already. */
void players_go_away(session *self, tw_entity player);
void players_come_back(session *self, tw_entity player);

/* Whether the player has an id by which to claim it. */
bool players_can_return(const session *self, tw_entity player);

/* Holds a seat for the grace time, or gives it up at once if nobody could claim it. */
void players_hold(session *self, seat *taken);

/* Frees the seat. Unless the game keeps its player, that leaves the world. */
void players_give_up(session *self, seat *taken);

/* Those leave who were kept in the world without a seat, and no longer are. */
void players_release(session *self);

/* Despawns what belonged to players who are gone. */
void players_clear_up(session *self);

/* For a restored world, these two go around the game's `restore`. The first learns the players.
 * After the second they are away, unless the predecessor has them connected. Each is false, with
 * the predecessor untouched, when memory runs out. */
bool players_inherit(session *self, const session *predecessor);
bool players_seat(session *self, session *predecessor);

#endif
