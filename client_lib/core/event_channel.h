/* Sends the client's events to the server, and delivers the server's events to the program. */
#ifndef CLIENT_LIB_CORE_EVENT_CHANNEL_H
#define CLIENT_LIB_CORE_EVENT_CHANNEL_H

#include "client_lib/core/render_state.h"
#include "protocol/codec/event_queue.h"

typedef struct received_event {
    struct received_event *next;
    const tw_component *kind;
    uint64_t tick, due_tick;
    alignas(HEAP_ALIGNMENT) char data[]; /* its struct */
} received_event;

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
} event_channel;

/* Discards the bindings, and makes space for the catalog's. False when memory runs out. */
bool event_channel_set_catalog(event_channel *self, const catalog *components);
void event_channel_free(event_channel *self);

/* After a welcome, sends again what was not acknowledged. In a new epoch it drops those events
 * instead, and both directions count from zero. */
void event_channel_reconnect(event_channel *self, bool new_epoch);

bool event_channel_send(event_channel *self, const catalog *components, const tw_component *kind,
                        const void *data, uint64_t tick, control_writer *writer, error *problem);

/* Writes the next control message that is due. False if there is none. */
bool event_channel_write(event_channel *self, control_writer *writer, uint64_t now_us);

/* Reads an "events" message. No event is delayed beyond `latest_tick`. */
bool event_channel_receive(event_channel *self, const catalog *components,
                           const control_message *parsed, uint64_t latest_tick, error *problem);

/* Adds the events that are due by `time` to the list of changes. False when memory runs out. */
bool event_channel_deliver(event_channel *self, render_state *render, double time);
void event_channel_free_delivered(event_channel *self);

static inline uint64_t event_channel_unacked(const event_channel *self)
{
    return self->outgoing.count - self->outgoing.acked.count;
}

#endif
