/* Sends the client's events and requests to the server, and delivers the server's events and
 * answers to the program. */
#ifndef CLIENT_LIB_CORE_EVENT_CHANNEL_H
#define CLIENT_LIB_CORE_EVENT_CHANNEL_H

#include "client_lib/core/render_state.h"
#include "protocol/codec/event_queue.h"

typedef struct received_event {
    struct received_event *next;
    tw_change change;
    uint64_t due_tick;
    bool awaits_state;                   /* then `due_tick` is only how long it waits at most */
    alignas(HEAP_ALIGNMENT) char data[]; /* its struct, or why a request failed */
} received_event;

/* When the events that arrive now are due at the latest, whatever ticks they claim. */
typedef struct event_deadlines {
    uint64_t plain_tick, after_state_tick;
} event_deadlines;

/* With only `misfits` set, it has nothing to send or deliver. */
typedef struct event_channel {
    misfit_log *misfits;
    event_kinds bound[SENDER_COUNT]; /* the options' structs, by kind; zero where there is none */
    ARRAY(uint64_t) block;           /* large enough for any event */

    event_queue outgoing;
    uint64_t paced_until_us;  /* when all that was sent would have left, at a steady pace */
    uint64_t received, acked; /* counts of the server's events */
    uint64_t next_ack_us;
    received_event *first, *last; /* waiting for the render time */
    received_event *delivered;    /* in this poll */

    uint32_t awaiting_state; /* how many of those that wait */
    uint64_t complete_tick;  /* the last of which the mirror lacked nothing */

    /* For each open request, the failure that it ends with if it is abandoned. */
    ARRAY(received_event *) requests;
    uint32_t last_request;
} event_channel;

/* Discards the bindings, and makes space for the catalog's. False when memory runs out. */
bool event_channel_set_catalog(event_channel *self, const catalog *components);
void event_channel_free(event_channel *self);

/* After a welcome, sends again what was not acknowledged. In a new epoch it drops those events
 * instead, the open requests end, and both directions count from zero. */
void event_channel_reconnect(event_channel *self, bool new_epoch);

/* Ends every open request as TW_UNANSWERED. The reason must outlive the channel. */
void event_channel_abandon_requests(event_channel *self, const char *reason);

bool event_channel_send(event_channel *self, const catalog *components, const tw_component *kind,
                        const void *data, uint64_t tick, control_writer *writer, error *problem);

/* The same for a request. Returns its number, or zero. */
uint32_t event_channel_request(event_channel *self, const catalog *components,
                               const tw_component *kind, const void *data, uint64_t tick,
                               control_writer *writer, error *problem);

/* When the next event may leave, or UINT64_MAX if none is waiting to. */
uint64_t event_channel_due_us(const event_channel *self);

/* Writes the next control message that is due. False if there is none. */
bool event_channel_write(event_channel *self, control_writer *writer, uint64_t now_us);

/* Reads an "events" message. */
bool event_channel_receive(event_channel *self, const catalog *components,
                           const control_message *parsed, event_deadlines deadlines,
                           error *problem);

/* Call whenever the mirror has a new tick. The events that came ahead of it get their deadline. */
void event_channel_note_tick(event_channel *self, event_deadlines deadlines);

/* Call whenever the mirror is complete. The events that await that state become due on its tick. */
void event_channel_note_complete(event_channel *self, uint64_t tick);

/* Adds the events that are due by the render time to the list of changes, or all of them if
 * `is_last`. False when memory runs out. */
bool event_channel_deliver(event_channel *self, render_state *render, bool is_last);
void event_channel_free_delivered(event_channel *self);

static inline uint64_t event_channel_unacked(const event_channel *self)
{
    return self->outgoing.count - self->outgoing.acked.count;
}

#endif
