/* Puts a client that has been admitted into the session: gives it a player and a slot, and
 * welcomes it. */
#ifndef SERVER_SESSION_PLAYERS_ENTRY_H
#define SERVER_SESSION_PLAYERS_ENTRY_H

#include "server/session/state.h"

/* Only one that came by a transfer can lack a connection. */
typedef struct entrant {
    const join_request *request;
    uint32_t connection;
    bool is_away;
    uint32_t transfers;
    const char *character; /* for a player that is not in the world yet; optional */
    uint64_t version;      /* of its row, or zero */
} entrant;

tw_player entry_identity(const join_request *request);

/* Calls the game's `join` or `back`. It can still fail, as when the world is full. */
bool entry_complete(session *self, const entrant *client, error *refusal);

/* For a slot that is SLOT_CONNECTED. */
void entry_send_welcome(session *self, player_slot *slot);

#endif
