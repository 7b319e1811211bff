#include "server/session/clients/payload_queue.h"

#include "protocol/wire/wire.h"

#include <assert.h>

static sent_chunk *sent_at(const payload_queue *self, uint32_t index)
{
    assert(index - self->first < PAYLOAD_WINDOW);
    return &self->window[index % PAYLOAD_WINDOW];
}

void payload_queue_rewind(payload_queue *self)
{
    self->announced = self->accepted = false;
    for (uint32_t index = self->first; index < self->next; index++)
        sent_at(self, index)->state = CHUNK_LOST;
}

void payload_queue_forget_progress(payload_queue *self)
{
    self->is_unknown = self->waiting.count > 0;
}

void payload_queue_remove_first(payload_queue *self)
{
    shared_payload *contents = self->waiting.items[0].contents;
    assert(contents->users > 0);
    contents->users--;
    self->waiting_bytes -= contents->size;
    memmove(self->waiting.items, self->waiting.items + 1,
            --self->waiting.count * sizeof(queued_payload));
    self->header = (payload_header){ .number = self->header.number + 1 };
    self->first = self->next = 0;
    self->is_unknown = false;
    payload_queue_rewind(self);
    if (!self->waiting.count) {
        free(self->window);
        self->window = NULL;
    }
}

void payload_queue_free(payload_queue *self)
{
    while (self->waiting.count)
        payload_queue_remove_first(self);
    array_free(&self->waiting);
    free(self->window);
    *self = (payload_queue){ 0 };
}

bool payload_queue_push(payload_queue *self, const char *name, shared_payload *contents)
{
    queued_payload added = { .contents = contents };
    memcpy(added.name, name, strlen(name));
    if (!self->window)
        self->window = malloc(PAYLOAD_WINDOW * sizeof *self->window);
    if (!self->window || !array_push(&self->waiting, added))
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

bool payload_queue_peek(payload_queue *self, payload_chunk *chunk)
{
    if (!self->accepted)
        return false;
    while (self->cursor < self->next && sent_at(self, self->cursor)->state != CHUNK_LOST)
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

void payload_queue_mark_sent(payload_queue *self, const payload_chunk *chunk, uint64_t tick,
                             uint64_t now_us)
{
    assert(chunk->index == self->cursor);
    *sent_at(self, chunk->index) =
        (sent_chunk){ (uint32_t)tick, (uint32_t)now_us, CHUNK_UNDER_WAY };
    if (self->next < ++self->cursor)
        self->next = self->cursor;
}

static chunk_state state_after(const payload_receipt *receipt, uint32_t index,
                               const sent_chunk *sent)
{
    uint32_t bit = index - receipt->first;
    if (index < receipt->first || receipt->received[bit / 8] >> bit % 8 & 1)
        return CHUNK_ARRIVED;
    bool is_overdue = (int32_t)((uint32_t)receipt->tick - sent->tick) > 0;
    return sent->state == CHUNK_UNDER_WAY && is_overdue ? CHUNK_LOST : sent->state;
}

/* The client may have any chunk of its window already. */
static void resume_from(payload_queue *self, uint32_t first)
{
    uint32_t count = payload_chunk_count(&self->header);
    self->first = first < count ? first : count;
    self->next = count - self->first < PAYLOAD_WINDOW ? count : self->first + PAYLOAD_WINDOW;
    for (uint32_t index = self->first; index < self->next; index++)
        *sent_at(self, index) = (sent_chunk){ .state = CHUNK_LOST };
    self->is_unknown = false;
}

bool payload_queue_take_receipt(payload_queue *self, const payload_receipt *receipt,
                                uint64_t arrived_us, subscriber *link)
{
    /* One that crossed a welcome is ignored. The next announcement asks for another. */
    if (receipt->number != self->header.number || !self->announced)
        return receipt->number <= self->header.number;
    if (receipt->first == PAYLOAD_WHOLE) {
        payload_queue_remove_first(self);
        return true;
    }
    if (self->is_unknown)
        resume_from(self, receipt->first);
    if (receipt->first < self->first || receipt->first > self->next)
        return false;

    for (uint32_t index = self->first; index < self->next; index++) {
        sent_chunk *sent = sent_at(self, index);
        chunk_state state = state_after(receipt, index, sent);
        if (link && sent->state == CHUNK_UNDER_WAY && state != CHUNK_UNDER_WAY)
            subscriber_count_packet(link, sent->time_us, (uint32_t)arrived_us,
                                    PAYLOAD_CHUNK_HEADER + self->header.chunk_size,
                                    state == CHUNK_ARRIVED);
        sent->state = state;
    }
    self->accepted = true;
    self->first = self->cursor = receipt->first;
    return true;
}
