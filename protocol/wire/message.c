#include "protocol/wire/message.h"

#include "common/base/little_endian.h"

#include <assert.h>

enum { KIND_AT = 0, CONNECTION_AT = 1, TIME_AT = 5, SIZE_AT = 13, HEADER_BYTES = 17 };

bool message_batch_add(message_batch *batch, const message *item)
{
    if (!array_reserve(&batch->bytes, (size_t)batch->bytes.count + HEADER_BYTES + item->size))
        return false;
    uint8_t *header = batch->bytes.items + batch->bytes.count;
    header[KIND_AT] = (uint8_t)item->kind;
    le_store_32(header + CONNECTION_AT, item->connection);
    le_store_64(header + TIME_AT, item->time_us);
    le_store_32(header + SIZE_AT, (uint32_t)item->size);
    batch->bytes.count += HEADER_BYTES;
    return array_append(&batch->bytes, item->data, item->size);
}

bool message_batch_add_reason(message_batch *batch, message_kind kind, uint32_t connection,
                              const error *reason)
{
    assert(kind == MESSAGE_CLOSE || kind == MESSAGE_LOST);
    uint8_t payload[1 + sizeof reason->text] = { reason->cause };
    size_t length = strlen(reason->text);
    memcpy(payload + 1, reason->text, length + 1);
    return message_batch_add(batch, &(message){ kind, connection, 0, payload, 1 + length });
}

const error *message_reason(const message *item, error *reason)
{
    const uint8_t *payload = item->data;
    *reason = (error){ 0 };
    if (item->size)
        error_fail_as(reason, payload[0], "%.*s", (int)item->size - 1, (const char *)payload + 1);
    return reason;
}

bool message_batch_move(message_batch *to, message_batch *from)
{
    if (!array_append(&to->bytes, from->bytes.items, from->bytes.count))
        return false;
    message_batch_clear(from);
    return true;
}

bool message_batch_next(const message_batch *batch, size_t *cursor, message *item)
{
    size_t left = batch->bytes.count - *cursor;
    if (left < HEADER_BYTES)
        return false;
    const uint8_t *header = batch->bytes.items + *cursor;
    *item = (message){ header[KIND_AT], le_load_32(header + CONNECTION_AT),
                       le_load_64(header + TIME_AT), header + HEADER_BYTES,
                       le_load_32(header + SIZE_AT) };
    if (item->size > left - HEADER_BYTES)
        return false;
    *cursor += HEADER_BYTES + item->size;
    return true;
}

void message_batch_clear(message_batch *batch)
{
    batch->bytes.count = 0;
}

void message_batch_free(message_batch *batch)
{
    array_free(&batch->bytes);
}
