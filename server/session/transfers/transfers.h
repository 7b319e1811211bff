/* A session's two roles in a transfer: the source of a party, and its destination. */
#ifndef SERVER_SESSION_TRANSFERS_TRANSFERS_H
#define SERVER_SESSION_TRANSFERS_TRANSFERS_H

#include "server/calls/handoff.h"
#include "server/session/state.h"

/* Each takes one kind of handoff. */
void transfers_reserve(session *self, const handoff *contents);
void transfers_cancel(session *self, const handoff *contents);
void transfers_depart(session *self, const handoff *contents);
void transfers_arrive(session *self, const handoff *contents);
void transfers_settle(session *self, const handoff *contents);
void transfers_quit(session *self, const handoff *contents);

/* For a client that has no player slot here, and has quit. */
void transfers_note_quit(session *self, uint32_t connection);

#endif
