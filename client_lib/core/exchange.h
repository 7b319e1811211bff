/* A client's events, in both directions. */
#ifndef CLIENT_LIB_CORE_EXCHANGE_H
#define CLIENT_LIB_CORE_EXCHANGE_H

#include "client_lib/core/stage.h"
#include "protocol/codec/event_queue.h"

/* One that has arrived. Its struct follows. */
typedef struct parcel {
    struct parcel *next;
    const tw_component *kind;
    uint64_t tick, due_tick;
    max_align_t data[];
} parcel;

/* The zero value has nothing to send or deliver. */
typedef struct exchange {
    event_kinds
        bound[SENDER_COUNT]; /* by kind; without a description where the options have none */
    ARRAY(uint64_t) block;   /* room for any event's */

    event_queue outgoing;
    uint64_t received, acknowledged;
    uint64_t acknowledge_at_us;
    parcel *first, *last; /* that wait for their time */
    parcel *delivered;    /* in this poll */
} exchange;

/* Once the catalog is filled. False when memory runs out. */
bool exchange_prepare(exchange *self, const catalog *components);

/* Binds the struct to the events of its name, if there are any, and then sets `found`. */
bool exchange_bind(exchange *self, const catalog *components, const tw_component *held, bool *found,
                   error *problem);

void exchange_unbind(exchange *self);
void exchange_free(exchange *self);

/* The server counts from zero again. */
void exchange_start_over(exchange *self);

bool exchange_queue(exchange *self, const catalog *components, const tw_component *kind,
                    const void *data, uint64_t tick, control_writer *writer, error *problem);

/* Takes an "events" message. None is held back beyond `latest_tick`. */
bool exchange_take(exchange *self, const catalog *components, const control_message *parsed,
                   uint64_t latest_tick, error *problem);

/* Adds those that are due by `time` to the stage's changes. False when memory runs out. */
bool exchange_deliver(exchange *self, stage *shown, double time);
void exchange_begin_poll(exchange *self);

/* Writes the next message that is due, if there is one. */
bool exchange_write(exchange *self, control_writer *writer, uint64_t now_us);

#endif
