/* Bytes that are added at the back and taken from the front. A zeroed queue is empty. */
#ifndef PROTOCOL_WEBSOCKET_BYTE_QUEUE_H
#define PROTOCOL_WEBSOCKET_BYTE_QUEUE_H

#include "common/base/array.h"

typedef struct byte_queue {
    ARRAY(uint8_t) bytes;
    uint32_t taken;
} byte_queue;

static inline size_t byte_queue_size(const byte_queue *self)
{
    return self->bytes.count - self->taken;
}

/* The queue must not be empty. */
static inline const uint8_t *byte_queue_front(const byte_queue *self)
{
    return self->bytes.items + self->taken;
}

/* False, with nothing added, when memory runs out. */
bool byte_queue_add(byte_queue *self, const void *data, size_t size);

void byte_queue_take(byte_queue *self, size_t size);
void byte_queue_free(byte_queue *self);

#endif
