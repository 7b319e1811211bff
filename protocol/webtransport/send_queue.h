/* The outgoing bytes of one QUIC stream. ngtcp2 resends from the caller's memory, so a byte stays
 * where it is until it is acknowledged. A zeroed queue is empty. */
#ifndef PROTOCOL_WEBTRANSPORT_SEND_QUEUE_H
#define PROTOCOL_WEBTRANSPORT_SEND_QUEUE_H

#include <stddef.h>
#include <stdint.h>

typedef struct send_queue {
    struct send_block *first, *last;
    struct send_block *sending; /* the block of the first unsent byte, if there is one */
    size_t unsent, in_flight;   /* bytes */
    size_t memory;
} send_queue;

/* Adds `size` bytes, for the caller to fill. NULL when memory runs out. */
uint8_t *send_queue_append(send_queue *self, size_t size);

/* The first unsent bytes, as far as they lie together. There must be some. */
uint8_t *send_queue_peek(const send_queue *self, size_t *size);

/* At most as many bytes as the last peek gave. */
void send_queue_mark_sent(send_queue *self, size_t size);

/* Releases the oldest bytes in flight. */
void send_queue_mark_acked(send_queue *self, size_t size);

void send_queue_free(send_queue *self);

#endif
