/* The calls that a game starts. Each is an entity, so a reload or a save keeps it with whatever the
 * game has put on it. */
#ifndef SERVER_SESSION_CALLS_CALLS_H
#define SERVER_SESSION_CALLS_CALLS_H

#include "server/calls/handoff.h"
#include "server/session/state.h"

/* Only the world of a game that has a `reply` has this component. Journals hold its hash, so its
 * fields cannot change. */
typedef struct tw_call {
    char service[16];
    char idempotency_key[TW_MAX_NAME + 1];
    uint64_t run; /* the session_config's, when the call began */
    /* `admit` waits for it, so `reply` never gets it. No bool, as a save may hold any byte. */
    uint8_t for_login;
} tw_call;

extern const tw_component tw_call_component;

/* False when memory runs out. */
bool calls_init(session *self);

/* A call that is being written. */
typedef struct new_call {
    session *caller;
    tw_entity entity;
    tw_call record;
    control_writer *writer;
} new_call;

/* For a function of <tickwire/services.h>, which then writes `keys` entries and sends the call. On
 * misuse each raises an error, and gives false or zero. */
bool calls_begin(new_call *self, tw_world *world, const char *function, const char *service,
                 uint32_t keys);
tw_entity calls_send(new_call *self);

/* A call of the session's own, which has no entity and gets no reply. */
void calls_hand_off(session *self, const handoff *contents);

#endif
