/* What a session needs in order to go on in another process, beyond its replay. */
#ifndef SERVER_SESSION_REPLAY_RESTART_H
#define SERVER_SESSION_REPLAY_RESTART_H

#include "server/session/session.h"

/* Before a session is destroyed whose players will resume elsewhere: none of them departs. */
void session_keep_logins(session *self);

/* The rest are for a session that has just gone live, and is not yet recording. */

/* Drops the events that are under way in both directions, for the player with this id, or for all
 * if it is NULL. Their clients learn of it when they resume. */
void session_drop_events(session *self, const char *player_id);

/* For logins that have departed already. Their players stay, as in a restored save. */
void session_forget_logins(session *self);

/* Gives the logins that came by a transfer. */
void session_list_moved_logins(const session *self, void (*found)(void *context, uint64_t login),
                               void *context);

#endif
