/* Players as entities: finding one by its id, and the game's callbacks as they come and go. */
#ifndef SERVER_SESSION_PLAYERS_PLAYERS_H
#define SERVER_SESSION_PLAYERS_PLAYERS_H

#include "server/session/state.h"

extern const error PLAYER_REPLACED;

/* Before the world has entities. */
bool players_observe(session *self);

/* Lets players_find find the player, unless the id is empty. False when memory runs out. */
bool players_index(session *self, tw_entity player, const char *id);

/* Zero if there is none. */
tw_entity players_find(const session *self, const char *id);

/* Zero if the world is full. The game's `join` is not called yet. */
tw_entity players_spawn(session *self, const tw_player *who);

/* If the game has tw_profile, brings it up to date. `name` is as long as a tw_player's, or NULL to
 * keep the one that is there. */
void players_write_profile(session *self, tw_entity player, const char *name);

/* The game's callback runs only if the state changes. */
void players_mark_away(session *self, tw_entity player);
void players_mark_back(session *self, tw_entity player);

/* Whether the player has an id to log in or resume with. */
bool players_can_return(const session *self, tw_entity player);

/* Whether it stays in the world without a slot. */
bool players_is_kept(const session *self, tw_entity player);

/* Keeps the slot for the grace time, or frees it at once if the player cannot return. */
void players_disconnect(session *self, player_slot *slot);

/* Ends its login. The player leaves the world too, unless it has tw_keep. */
void players_free_slot(session *self, player_slot *slot, enum tw_depart_cause cause);

/* The player leaves the world now, whether it is connected, away or kept. For a transfer, its
 * client stays connected and its character is put in `captured`. Otherwise that is NULL, and the
 * client is told that it has been replaced. */
void players_expel(session *self, tw_entity player, enum tw_depart_cause cause,
                   struct handoff_player *captured);

/* Despawns a player that must not be here, without telling the game or writing its character. */
void players_drop(session *self, tw_entity player);

/* Despawns the offline players whose tw_keep was removed. */
void players_remove_unkept(session *self);

/* Despawns what belonged to players who are gone. */
void players_despawn_owned(session *self);

#endif
