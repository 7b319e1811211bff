#include "protocol/codec/payload.h"

#include "common/base/little_endian.h"
#include "protocol/wire/wire.h"

/* Of a chunk's header. No snapshot has the first, and no fragment of one has the last. */
#define FIRST_BIT 1U
#define LAST_BIT 0x80000000U

static bool get_count(const control_message *parsed, const char *key, uint32_t max, uint32_t *count)
{
    uint64_t number = 0;
    bool found = control_get_number(&parsed->root, key, max, &number);
    *count = (uint32_t)number;
    return found;
}

void payload_write_header(control_writer *writer, const payload_header *self)
{
    control_begin(writer, "payload", 4);
    control_put_number_entry(writer, "number", self->number);
    control_put_text_entry(writer, "name", self->name);
    control_put_number_entry(writer, "size", self->size);
    control_put_number_entry(writer, "chunk", self->chunk_size);
}

bool payload_read_header(const control_message *parsed, payload_header *self)
{
    return get_count(parsed, "number", UINT32_MAX, &self->number) &&
           control_get_text(&parsed->root, "name", self->name, sizeof self->name) &&
           get_count(parsed, "size", TW_MAX_PAYLOAD, &self->size) &&
           get_count(parsed, "chunk", WIRE_MAX_PACKET, &self->chunk_size) &&
           self->chunk_size >= PAYLOAD_MIN_CHUNK;
}

void payload_write_receipt(control_writer *writer, const payload_receipt *self)
{
    size_t size = sizeof self->received;
    while (size && !self->received[size - 1])
        size--;
    control_begin(writer, "receipt", 4);
    control_put_number_entry(writer, "number", self->number);
    control_put_number_entry(writer, "first", self->first);
    control_put_number_entry(writer, "tick", self->tick);
    control_put_bytes_entry(writer, "received", self->received, size);
}

bool payload_read_receipt(const control_message *parsed, payload_receipt *self)
{
    *self = (payload_receipt){ 0 };
    return get_count(parsed, "number", UINT32_MAX, &self->number) &&
           get_count(parsed, "first", UINT32_MAX, &self->first) &&
           control_get_number(&parsed->root, "tick", UINT64_MAX, &self->tick) &&
           control_get_bytes(parsed, "received", self->received, sizeof self->received) <=
               sizeof self->received;
}

size_t payload_put_chunk(uint8_t *packet, const payload_chunk *self)
{
    le_store_32(packet, FIRST_BIT | self->number << 1);
    le_store_32(packet + 4, self->index | LAST_BIT);
    memcpy(packet + PAYLOAD_CHUNK_HEADER, self->bytes, self->size);
    return PAYLOAD_CHUNK_HEADER + self->size;
}

bool payload_get_chunk(const message *packet, payload_chunk *self)
{
    const uint8_t *bytes = packet->data;
    if (packet->size < PAYLOAD_CHUNK_HEADER || !(bytes[0] & FIRST_BIT) ||
        !(le_load_32(bytes + 4) & LAST_BIT))
        return false;
    *self = (payload_chunk){ le_load_32(bytes) >> 1, le_load_32(bytes + 4) & ~LAST_BIT,
                             bytes + PAYLOAD_CHUNK_HEADER, packet->size - PAYLOAD_CHUNK_HEADER };
    return true;
}
