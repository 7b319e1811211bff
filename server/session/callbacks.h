/* Every call to one of the game's callbacks is made here, so that the session's location names it.
 * Each does nothing if the game has no such callback. */
#ifndef SERVER_SESSION_CALLBACKS_H
#define SERVER_SESSION_CALLBACKS_H

#include "server/session/state.h"

/* As CALL_WORLD(self, setup) and CALL_PLAYER(self, join, player). The second skips a player that is
 * not alive. */
#define CALL_WORLD(self, name) callbacks_call_world(self, (self)->game.name, #name)
#define CALL_PLAYER(self, name, player) \
    callbacks_call_player(self, (self)->game.name, #name, player)

void callbacks_call_world(session *self, void (*callback)(tw_world *), const char *name);
void callbacks_call_player(session *self, void (*callback)(tw_world *, tw_entity), const char *name,
                           tw_entity player);

/* Returns the game's reason for refusing the player, or NULL. */
const char *callbacks_admit(session *self, const tw_player *who);

void callbacks_migrate(session *self, uint64_t saved_version);
void callbacks_depart(session *self, tw_entity player, enum tw_depart_cause cause);
void callbacks_event(session *self, const tw_event *received);
void callbacks_reply(session *self, const tw_reply *reply);
void callbacks_message(session *self, const tw_message *received);
void callbacks_timer(session *self, tw_entity timer);

#endif
