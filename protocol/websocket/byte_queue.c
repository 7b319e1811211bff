#include "protocol/websocket/byte_queue.h"

#include <assert.h>
#include <string.h>

/* An empty queue keeps no more, so that one large message does not cost memory for ever. */
enum { MAX_IDLE_CAPACITY = 32 * 1024 };

bool byte_queue_add(byte_queue *self, const void *data, size_t size)
{
    return array_append(&self->bytes, data, size);
}

void byte_queue_take(byte_queue *self, size_t size)
{
    assert(size <= byte_queue_size(self));
    self->taken += (uint32_t)size;
    size_t left = byte_queue_size(self);
    if (!left && self->bytes.capacity > MAX_IDLE_CAPACITY) {
        byte_queue_free(self);
    } else if (self->taken > left) {
        memmove(self->bytes.items, byte_queue_front(self), left);
        self->bytes.count = (uint32_t)left;
        self->taken = 0;
    }
}

void byte_queue_free(byte_queue *self)
{
    array_free(&self->bytes);
    self->taken = 0;
}
