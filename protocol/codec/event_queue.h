/* Events that arrive once and in order, even across connections. Each direction counts them from
 * zero. The sender keeps each until the other end acknowledges it:
 *
 *     {"type": "events", "first": N, "list": [event, ...]}
 *     {"type": "heard", "events": N}
 */
#ifndef PROTOCOL_CODEC_EVENT_QUEUE_H
#define PROTOCOL_CODEC_EVENT_QUEUE_H

#include "protocol/wire/control.h"

enum {
    EVENT_CLIENT_WINDOW = 256, /* the events that a client may have unacknowledged */
    EVENT_MESSAGE_OVERHEAD = 40,
};

/* A position in the queue: the events before it, and its byte offset. */
typedef struct event_mark {
    uint64_t count;
    uint32_t offset;
} event_mark;

/* The zero queue is empty. */
typedef struct event_queue {
    ARRAY(uint8_t) bytes;   /* each event after its size */
    event_mark acked, sent; /* the ends of the acknowledged and of the sent events */
    uint64_t count;
} event_queue;

void event_queue_free(event_queue *self);

/* Copies an event that event_put wrote. False when memory runs out. */
bool event_queue_push(event_queue *self, const void *encoded, uint32_t size);

/* The size of a message with the next unsent event, and at most that of one with all of them.
 * Both are zero if there is none. */
size_t event_queue_min_size(const event_queue *self);
size_t event_queue_max_size(const event_queue *self);

/* Writes a message of as many unsent events as fit `max_size`. False if none does. */
bool event_queue_write(event_queue *self, control_writer *writer, size_t max_size);

/* For a new connection: marks every unacknowledged event as unsent. */
static inline void event_queue_rewind(event_queue *self)
{
    self->sent = self->acked;
}

void event_queue_write_ack(control_writer *writer, uint64_t count);

/* Applies a "heard" message. False if it acknowledges more events than were queued. */
bool event_queue_take_ack(event_queue *self, const control_message *parsed);

/* The events of a message that follow the `received` so far. False if it leaves a gap. */
bool event_queue_read(const control_message *parsed, uint64_t received,
                      msgpack_object_array *fresh);

#endif
