/* Player slots. A slot belongs to a player, and is kept for a time after its connection is lost. */
#ifndef SERVER_SESSION_PLAYERS_SLOTS_H
#define SERVER_SESSION_PLAYERS_SLOTS_H

#include "common/base/map.h"
#include "protocol/codec/event_queue.h"
#include "protocol/codec/input_history.h"
#include "protocol/transport/transport.h"
#include "server/replication/replication.h"
#include "server/session/clients/payload_queue.h"

/* Checkpoints hold the numbers of this enum and the next. */
typedef enum slot_state {
    SLOT_AWAY,      /* it has no connection */
    SLOT_CONNECTED, /* it has yet to be sent a welcome */
    SLOT_WELCOMED,  /* the client has yet to say that it is ready */
    SLOT_PLAYING,
} slot_state;

/* How a slot is to be closed before the next tick. Each overrules those before it. */
typedef enum slot_close_kind {
    CLOSE_NONE,
    CLOSE_STALLED, /* the connection is closed, and the client may resume */
    CLOSE_DROPPED, /* the connection is closed for good, and the slot is kept */
    CLOSE_EVICTED, /* the slot is freed too */
} slot_close_kind;

#define SLOT_STALLED_REASON "the client acknowledged nothing for 10 seconds"

/* The part of a subscriber's statistics that a game can read. */
typedef struct link_quality {
    double loss;
    uint32_t round_trip_ms, bytes_per_second;
} link_quality;

typedef struct player_slot {
    tw_entity player;
    slot_state state;
    slot_close_kind closing;
    uint64_t deadline_tick; /* for returning, or for saying that it is ready */

    subscriber *subscriber; /* while it plays */
    uint32_t connection;
    transport_kind transport; /* of its latest connection */
    bool resumable;           /* this login has missed no event */
    bool logged_in; /* its login has not ended; a slot that was restored from a save has none */
    uint64_t login;
    uint32_t transfers;        /* that this login has had */
    uint64_t epoch;            /* counts the calls of slot_reset_streams */
    subscription subscription; /* for when the client is ready */
    input_history inputs;
    const input *current_input; /* for this tick; optional */
    bool input_implied;         /* it stands for zeros that an idle client need not send */
    uint64_t late_inputs;
    input *used_input; /* where `current_input` is kept while steps are recorded or replayed */

    event_queue outgoing;
    bool events_blocked; /* the last tick had no budget for its next event */
    uint64_t events_received, events_acked;
    double events_cost;   /* the ticks that unacknowledged events must wait, in all */
    double events_credit; /* how many of those ticks have passed */

    payload_queue payloads; /* they need no schema, so they last for the whole login */

    link_quality link;  /* as last recorded */
    uint64_t link_step; /* in which the game last asked for it */

    error reason; /* for closing it */
} player_slot;

typedef ARRAY(player_slot *) slot_pointers;

/* The zero value has no slots. */
typedef struct player_slots {
    slot_pointers all;
    hash_map by_connection, by_player;
    uint32_t connected;
} player_slots;

/* Each is NULL if there is none. */
player_slot *slots_by_connection(const player_slots *self, uint32_t connection);
player_slot *slots_by_player(const player_slots *self, tw_entity player);

/* A slot that is away. NULL when memory runs out. */
player_slot *slots_add(player_slots *self, tw_entity player);

/* For a slot that is away. False when memory runs out. */
bool slots_connect(player_slots *self, player_slot *slot, uint32_t connection);

/* Does nothing to a slot that is away. */
void slots_disconnect(player_slots *self, player_slot *slot, replication *replicator);

/* Frees a slot that is away, and moves the last one to its place. */
void slots_remove(player_slots *self, player_slot *slot);

/* Their subscribers are freed with the replication. */
void slots_free(player_slots *self);

/* In a replay, a slot needs no subscriber to play. */
void slots_validate(const player_slots *self, bool is_replaying);

static inline bool slot_sees(const player_slot *self, const replication *replicator,
                             tw_entity entity)
{
    return self->subscriber && replication_is_visible(replicator, self->subscriber, entity);
}

/* The first reason for the most severe kind of close is kept. */
void slot_close_later(player_slot *self, slot_close_kind closing, const char *reason);

/* Evicts the player, with TW_CAUSE_KICKED. */
void slot_kick(player_slot *self, const char *reason);

/* Keeps the centre of its view. The caller frees the subscriber. */
void slot_forget_subscriber(player_slot *self);

/* Forgets the inputs and events in both directions, for a client that starts anew. */
void slot_reset_streams(player_slot *self);

#endif
