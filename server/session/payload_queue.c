#include "server/session/payload_queue.h"

#include "protocol/wire/wire.h"

#include <assert.h>

/* In `sent_ticks`. It is later than any receipt, so the chunk never counts as lost. */
#define ARRIVED UINT64_MAX

static void remove_first(payload_queue *self)
{
    shared_payload *contents = self->waiting.items[0].contents;
    assert(contents->users > 0);
    contents->users--;
    self->waiting_bytes -= contents->size;
    memmove(self->waiting.items, self->waiting.items + 1,
            --self->waiting.count * sizeof(queued_payload));
    self->header = (payload_header){ .number = self->header.number + 1 };
    payload_queue_rewind(self);
    if (!self->waiting.count) {
        free(self->sent_ticks);
        self->sent_ticks = NULL;
    }
}

void payload_queue_free(payload_queue *self)
{
    while (self->waiting.count)
        remove_first(self);
    array_free(&self->waiting);
    free(self->sent_ticks);
    *self = (payload_queue){ 0 };
}

bool payload_queue_push(payload_queue *self, const char *name, shared_payload *contents)
{
    queued_payload added = { .contents = contents };
    memcpy(added.name, name, strlen(name));
    if (!self->sent_ticks)
        self->sent_ticks = malloc(PAYLOAD_WINDOW * sizeof *self->sent_ticks);
    if (!self->sent_ticks || !array_push(&self->waiting, added))
        return false;
    contents->users++;
    self->waiting_bytes += contents->size;
    return true;
}

bool payload_queue_announce(payload_queue *self, control_writer *writer, uint32_t max_packet_size)
{
    if (!self->waiting.count || self->announced)
        return false;
    payload_header *header = &self->header;
    uint32_t space = (max_packet_size < WIRE_MAX_PACKET ? max_packet_size : WIRE_MAX_PACKET) -
                     PAYLOAD_CHUNK_HEADER;
    /* It starts, or starts again because its chunks do not fit the new connection. */
    if (!header->chunk_size || header->chunk_size > space) {
        header->size = self->waiting.items[0].contents->size;
        header->chunk_size = space;
        memcpy(header->name, self->waiting.items[0].name, sizeof header->name);
        self->first = self->next = self->cursor = 0;
    }
    payload_write_header(writer, header);
    self->announced = true;
    return true;
}

static uint64_t *sent_tick(const payload_queue *self, uint32_t index)
{
    assert(index - self->first < PAYLOAD_WINDOW);
    return &self->sent_ticks[index % PAYLOAD_WINDOW];
}

bool payload_queue_peek(payload_queue *self, payload_chunk *chunk)
{
    if (!self->accepted)
        return false;
    while (self->cursor < self->next && *sent_tick(self, self->cursor) >= self->heard_tick)
        self->cursor++;
    const payload_header *header = &self->header;
    uint32_t index = self->cursor;
    if (index == payload_chunk_count(header) || index - self->first == PAYLOAD_WINDOW)
        return false;
    const uint8_t *bytes = self->waiting.items[0].contents->bytes;
    *chunk = (payload_chunk){ header->number, index, bytes + (size_t)index * header->chunk_size,
                              payload_chunk_size(header, index) };
    return true;
}

void payload_queue_mark_sent(payload_queue *self, const payload_chunk *chunk, uint64_t tick)
{
    assert(chunk->index == self->cursor);
    *sent_tick(self, self->cursor++) = tick;
    if (self->next < self->cursor)
        self->next = self->cursor;
}

bool payload_queue_take_receipt(payload_queue *self, const payload_receipt *receipt)
{
    /* One that crossed a welcome is ignored. The next announcement asks for another. */
    if (receipt->number != self->header.number || !self->announced)
        return receipt->number <= self->header.number;
    if (receipt->first == PAYLOAD_WHOLE) {
        remove_first(self);
        return true;
    }
    if (receipt->first < self->first || receipt->first > self->next)
        return false;

    self->accepted = true;
    self->first = self->cursor = receipt->first;
    self->heard_tick = receipt->tick;
    for (uint32_t i = 0; i < self->next - self->first; i++)
        if (receipt->received[i / 8] >> i % 8 & 1)
            *sent_tick(self, self->first + i) = ARRIVED;
    return true;
}
