/* A session's events. Those that the game sends wait for the end of the tick, when it is known who
 * sees what, and are then added to the queue of each player slot that they are for. */
#ifndef SERVER_SESSION_CLIENTS_EVENTS_H
#define SERVER_SESSION_CLIENTS_EVENTS_H

#include "common/base/bytes.h"
#include "protocol/codec/event.h"
#include "server/session/players/slots.h"
#include "server/session/session.h"

enum {
    EVENTS_MAX_QUEUED = 1 << 20,   /* bytes that one client has not acknowledged */
    EVENTS_MAX_MESSAGE = 48 << 10, /* which the largest event fits */
};

#define EVENTS_BEHIND_REASON "the client is more than 1 MiB of events behind"

/* Checkpoints and hashes hold the numbers. */
typedef enum event_target { TO_PLAYER, TO_LOGIN, TO_ALL, TO_VIEWERS, TO_LAST_VIEWERS } event_target;

typedef struct pending_event {
    event_target target;
    tw_entity entity;
    uint32_t offset, size; /* in `bytes` */
    uint32_t trimmed_size; /* if it has lists, the form for FEATURE_LISTS follows those bytes */
    uint32_t viewer_count; /* of a despawned entity */
    uint64_t login;        /* for TO_LOGIN */
    bool wakes;            /* it may be `after_state`, so an idle client needs a snapshot for it */
} pending_event;

/* The zero value is empty. */
typedef struct event_outbox {
    ARRAY(pending_event) all;
    byte_array bytes;
    slot_pointers last_viewers; /* of despawned entities, for each event in turn */
    bool has_work;              /* some slot may have something to send or acknowledge */
    ARRAY(uint64_t) block;      /* large enough for any event */
    control_writer encoded;     /* the event of the last answer */
} event_outbox;

void events_free(event_outbox *self);

/* Appends, between ticks. False when memory runs out. */
bool events_copy(event_outbox *self, const event_outbox *from);

/* Fills in `sent` from one of the game's events. On misuse it raises an error that names
 * `function`, and gives false. */
bool events_capture(session *self, const char *function, const tw_component *kind, const void *data,
                    event *sent);

/* Queues the answer in the session's `writer` among the events. No later login gets it. */
bool events_queue_for_login(session *self, const player_slot *to);

/* Gives the game a message's events, except for repeats. False if the message is malformed. */
bool events_receive(session *self, player_slot *from, const control_message *parsed, size_t size);

/* Gives the game an event from no player. False if the game has no such event. */
bool events_raise(session *self, const tw_component *kind, const void *data);

/* Also for a new connection, because the last ack may have been lost with the old one. */
void events_send_ack(session *self, player_slot *to);

/* For a slot that is freed before this tick's events are routed. It ignores the budget. */
void events_send_last(session *self, player_slot *to);

/* The first runs before the replication's tick, and the second after it. */
void events_prepare(session *self);
void events_send(session *self);

#endif
