/* A session's events. Those that the game sends wait for the end of the tick, when it is known who
 * sees what, and then join the queue of each seat that they are for. */
#ifndef SERVER_SESSION_EVENTS_H
#define SERVER_SESSION_EVENTS_H

#include "server/session/seats.h"
#include "server/session/session.h"

typedef enum posting_reach {
    REACH_PLAYER,
    REACH_ALL,
    REACH_VIEWERS,
    REACH_WITNESSES
} posting_reach;

typedef struct posting {
    posting_reach reach;
    tw_entity entity;
    uint32_t offset, size;  /* in `bytes` */
    uint32_t witness_count; /* of a despawned entity */
} posting;

/* The zero value is empty. */
typedef struct postings {
    ARRAY(posting) all;
    ARRAY(uint8_t) bytes;
    ARRAY(seat *) witnesses; /* for each posting in turn */
    bool stirring;           /* some seat may have something to send or acknowledge */
    ARRAY(uint64_t) block;   /* room for any event's */
} postings;

void events_free(postings *self);

/* Appends, between ticks. False when memory runs out. */
bool events_copy(postings *self, const postings *from);

/* Gives the game those of a message that it has not had. False if the message is malformed. */
bool events_take(session *self, seat *from, const control_message *parsed, size_t size);

/* The connection that last said how many were heard may have died with it. */
void events_restate_heard(session *self, seat *to);

/* For a seat that is given up before this tick's events are sorted. It ignores the budget. */
void events_send_last(session *self, seat *to);

/* On either side of the replication's tick. */
void events_prepare(session *self);
void events_send(session *self);

#endif
