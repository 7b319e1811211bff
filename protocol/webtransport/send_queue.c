#include "protocol/webtransport/send_queue.h"

#include <assert.h>
#include <stdlib.h>

enum { MIN_BLOCK_BYTES = 960 }; /* small messages share a block */

typedef struct send_block {
    struct send_block *next;
    size_t acked, sent, size, capacity; /* each is at most the next */
    uint8_t bytes[];
} send_block;

static send_block *add_block(send_queue *self, size_t size)
{
    size_t capacity = size > MIN_BLOCK_BYTES ? size : MIN_BLOCK_BYTES;
    send_block *block = malloc(sizeof *block + capacity);
    if (!block)
        return NULL;
    *block = (send_block){ .capacity = capacity };
    *(self->last ? &self->last->next : &self->first) = block;
    self->memory += sizeof *block + capacity;
    return self->last = block;
}

static void remove_first_block(send_queue *self)
{
    send_block *block = self->first;
    self->first = block->next;
    if (!self->first)
        self->last = NULL;
    self->memory -= sizeof *block + block->capacity;
    free(block);
}

uint8_t *send_queue_append(send_queue *self, size_t size)
{
    assert(size > 0);
    send_block *block = self->last;
    if (!block || block->capacity - block->size < size)
        block = add_block(self, size);
    if (!block)
        return NULL;
    if (!self->sending)
        self->sending = block;
    self->unsent += size;
    block->size += size;
    return block->bytes + block->size - size;
}

uint8_t *send_queue_peek(const send_queue *self, size_t *size)
{
    *size = self->sending->size - self->sending->sent;
    return self->sending->bytes + self->sending->sent;
}

void send_queue_mark_sent(send_queue *self, size_t size)
{
    send_block *block = self->sending;
    assert(size <= block->size - block->sent);
    block->sent += size;
    self->unsent -= size;
    self->in_flight += size;
    if (block->sent == block->size)
        self->sending = block->next;
}

void send_queue_mark_acked(send_queue *self, size_t size)
{
    assert(size <= self->in_flight);
    self->in_flight -= size;
    while (size && self->first) {
        send_block *block = self->first;
        size_t part = size < block->sent - block->acked ? size : block->sent - block->acked;
        block->acked += part;
        size -= part;
        if (block->acked == block->size)
            remove_first_block(self);
    }
}

void send_queue_free(send_queue *self)
{
    while (self->first)
        remove_first_block(self);
    *self = (send_queue){ 0 };
}
