/* The logins for which the game's `admit` waits on a call, or that wait for their characters. */
#ifndef SERVER_SESSION_PLAYERS_WAITING_LOGINS_H
#define SERVER_SESSION_PLAYERS_WAITING_LOGINS_H

#include "server/session/state.h"

typedef struct waiting_login {
    uint32_t connection;
    uint64_t first_tick; /* on which it asked to join */
    tw_entity call;      /* zero if it waits for its character */
    join_request request;

    /* The reply with which `admit` accepted it, for `join`; encoded, or empty. */
    char idempotency_key[TW_MAX_NAME + 1];
    size_t reply_size;
    uint8_t reply[];
} waiting_login;

/* Copies it, with the reply if there is one. False when memory runs out. */
bool waiting_logins_add(session *self, const waiting_login *login, const tw_reply *reply);

/* Removes the oldest that waits for the call, and gives it to the caller to free. Or NULL. */
waiting_login *waiting_logins_take(session *self, tw_entity call);

/* The same for one that waits for its character. */
waiting_login *waiting_logins_take_claiming(session *self, uint32_t connection);

/* For a connection that has ended. It need not be one that waits. */
void waiting_logins_forget(session *self, uint32_t connection);

/* Once a tick: tells the clients why they wait, and refuses those that have waited too long. */
void waiting_logins_check(session *self);

/* Refuses them all, if there is a reason to give, and frees them. */
void waiting_logins_clear(session *self, const error *reason);

#endif
