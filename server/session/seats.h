/* The places at a session's table. A seat belongs to a player, and outlasts a lost connection. */
#ifndef SERVER_SESSION_SEATS_H
#define SERVER_SESSION_SEATS_H

#include "common/base/map.h"
#include "protocol/codec/event_queue.h"
#include "protocol/codec/input_history.h"
#include "server/replication/replication.h"

typedef enum seat_state {
    SEAT_HELD,     /* it has no connection */
    SEAT_TAKEN,    /* it is owed a welcome */
    SEAT_WELCOMED, /* and the client has yet to say that it is ready */
    SEAT_PLAYING,
} seat_state;

/* What is to happen before the next tick. */
typedef enum seat_fate {
    FATE_NONE,
    FATE_STALLED,  /* the connection is cut, and the client may resume */
    FATE_DROPPED,  /* the connection is closed, and the seat held */
    FATE_EXPELLED, /* the seat is given up too */
} seat_fate;

typedef struct seat {
    tw_entity player;
    seat_state state;
    seat_fate fate;
    uint64_t deadline_tick; /* for being held, or for being ready */

    subscriber *mirror; /* while it plays */
    uint32_t connection;
    bool resumable; /* this login has missed no event */
    uint64_t login;
    uint64_t epoch;      /* counts the times that its exchanges were forgotten */
    subscription wanted; /* what it gets once it is ready */
    input_history recent;
    const input *in_force; /* on this tick; optional */
    uint64_t late_inputs;

    event_queue outgoing;
    bool starved; /* the last tick had no room for its next event */
    uint64_t events_received, events_heard;
    double events_cost;   /* the ticks that those not yet heard must wait, in all */
    double events_earned; /* of those ticks */

    error reason; /* for its fate */
} seat;

/* The zero value has no seats. */
typedef struct seating {
    ARRAY(seat *) all;
    hash_map by_connection, by_player;
    uint32_t connected;
} seating;

/* Each is NULL if there is none. */
seat *seats_of_connection(const seating *self, uint32_t connection);
seat *seats_of_player(const seating *self, tw_entity player);

/* A held seat. NULL when memory runs out. */
seat *seats_add(seating *self, tw_entity player);

/* For a held seat. False when memory runs out. */
bool seats_connect(seating *self, seat *held, uint32_t connection);

/* Makes any seat a held one. */
void seats_disconnect(seating *self, seat *taken, replication *mirrors);

/* Frees a held seat, and moves the last one to its place. */
void seats_remove(seating *self, seat *held);

/* Their subscribers go with the replication. */
void seats_free(seating *self);

static inline bool seat_sees(const seat *self, const replication *mirrors, tw_entity entity)
{
    return self->mirror && replication_is_visible(mirrors, self->mirror, entity);
}

/* The first reason for the worst fate stays. */
void seat_condemn(seat *self, seat_fate fate, const char *reason);

/* Expels a player who broke no rule of the protocol. */
void seat_kick(seat *self, const char *reason);

/* Lets go of its subscriber, which is the caller's to free. */
void seat_leave_view(seat *self);

/* For a client that starts from nothing. */
void seat_forget_exchanges(seat *self);

#endif
