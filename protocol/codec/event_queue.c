#include "protocol/codec/event_queue.h"

#include "common/base/little_endian.h"

#include <assert.h>

enum { PREFIX = sizeof(uint32_t) };

void event_queue_free(event_queue *self)
{
    array_free(&self->bytes);
    *self = (event_queue){ 0 };
}

bool event_queue_push(event_queue *self, const void *encoded, uint32_t size)
{
    if (!array_reserve(&self->bytes, (size_t)self->bytes.count + PREFIX + size))
        return false;
    uint8_t *end = self->bytes.items + self->bytes.count;
    le_store_32(end, size);
    memcpy(end + PREFIX, encoded, size);
    self->bytes.count += PREFIX + size;
    self->count++;
    return true;
}

static uint32_t size_at(const event_queue *self, event_mark at)
{
    assert(at.count < self->count && at.offset + PREFIX <= self->bytes.count);
    return le_load_32(self->bytes.items + at.offset);
}

static event_mark after(const event_queue *self, event_mark at)
{
    return (event_mark){ at.count + 1, at.offset + PREFIX + size_at(self, at) };
}

size_t event_queue_min_size(const event_queue *self)
{
    return self->sent.count < self->count ? EVENT_MESSAGE_OVERHEAD + size_at(self, self->sent) : 0;
}

size_t event_queue_max_size(const event_queue *self)
{
    size_t unsent = self->bytes.count - self->sent.offset;
    return unsent ? EVENT_MESSAGE_OVERHEAD + unsent : 0;
}

bool event_queue_write(event_queue *self, control_writer *writer, size_t max_size)
{
    event_mark end = self->sent;
    for (size_t size = EVENT_MESSAGE_OVERHEAD;
         end.count < self->count && (size += size_at(self, end)) <= max_size;)
        end = after(self, end);
    if (end.count == self->sent.count)
        return false;

    control_begin(writer, "events", 2);
    control_put_number_entry(writer, "first", self->sent.count);
    control_put_text(writer, "list");
    msgpack_pack_array(&writer->packer, (size_t)(end.count - self->sent.count));
    for (; self->sent.count < end.count; self->sent = after(self, self->sent))
        control_put_encoded(writer, self->bytes.items + self->sent.offset + PREFIX,
                            size_at(self, self->sent));
    return true;
}

void event_queue_write_ack(control_writer *writer, uint64_t count)
{
    control_begin(writer, "heard", 1);
    control_put_number_entry(writer, "events", count);
}

bool event_queue_take_ack(event_queue *self, const control_message *parsed)
{
    uint64_t count;
    if (!control_get_number(&parsed->root, "events", self->count, &count))
        return false;
    while (self->acked.count < count)
        self->acked = after(self, self->acked);
    if (self->sent.count < self->acked.count)
        event_queue_rewind(self);

    /* Compacts only when half is acknowledged, so that each byte moves about once. */
    uint32_t acked_bytes = self->acked.offset;
    if (acked_bytes > self->bytes.count / 2) {
        self->bytes.count -= acked_bytes;
        memmove(self->bytes.items, self->bytes.items + acked_bytes, self->bytes.count);
        self->sent.offset -= acked_bytes;
        self->acked.offset = 0;
    }
    return true;
}

bool event_queue_read(const control_message *parsed, uint64_t received, msgpack_object_array *fresh)
{
    const msgpack_object *list = control_find(&parsed->root, "list", MSGPACK_OBJECT_ARRAY);
    uint64_t first;
    if (!list || !control_get_number(&parsed->root, "first", received, &first))
        return false;
    *fresh = (msgpack_object_array){ 0 };
    if (received - first < list->via.array.size)
        *fresh = (msgpack_object_array){ list->via.array.size - (uint32_t)(received - first),
                                         list->via.array.ptr + (received - first) };
    return true;
}
