#include "protocol/webtransport/stream_reader.h"

#include "common/base/little_endian.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_IDLE_BYTES = 2048 }; /* a larger buffer is freed once it is empty */

bool stream_reader_add(stream_reader *self, const uint8_t *bytes, size_t size)
{
    return self->state == STREAM_IGNORED || array_append(&self->bytes, bytes, size);
}

void stream_reader_free(stream_reader *self)
{
    array_free(&self->bytes);
}

/* Each of the next functions takes something whole from `unread`, or else leaves it unchanged. */

static bool take_payload(http3_cursor *unread, http3_cursor after_header, size_t size,
                         http3_cursor *payload)
{
    if (after_header.left < size)
        return false;
    *payload = (http3_cursor){ after_header.at, size };
    *unread = (http3_cursor){ after_header.at + size, after_header.left - size };
    return true;
}

static stream_item take_type(stream_reader *self, http3_cursor *unread)
{
    uint64_t type;
    if (http3_take_integer(unread, &type))
        self->state = type == HTTP3_CONTROL_STREAM ? STREAM_AT_SETTINGS : STREAM_IGNORED;
    return STREAM_ITEM_NONE;
}

/* Settings must be their stream's first frame. Frames of unknown types may come before headers. */
static stream_item take_frame(stream_reader *self, http3_cursor *unread, http3_cursor *payload,
                              error *problem)
{
    enum { LAST_DEFINED_FRAME = 0x0d };
    bool at_settings = self->state == STREAM_AT_SETTINGS;
    http3_cursor rest = *unread;
    uint64_t type, size;
    if (!http3_take_integer(&rest, &type) || !http3_take_integer(&rest, &size))
        return STREAM_ITEM_NONE;

    if (!at_settings && type > LAST_DEFINED_FRAME && type != HTTP3_WEBTRANSPORT_STREAM) {
        *unread = rest;
        self->to_skip = size;
        return STREAM_ITEM_NONE;
    }
    if (type != (at_settings ? HTTP3_SETTINGS_FRAME : HTTP3_HEADERS_FRAME)) {
        error_set(problem, "an HTTP/3 frame of type 0x%" PRIx64 " came before the %s", type,
                  at_settings ? "settings" : "headers");
        return STREAM_ITEM_INVALID;
    }
    if (size > HTTP3_MAX_FRAME) {
        error_set(problem, "an HTTP/3 frame of %" PRIu64 " bytes is over the limit of %d", size,
                  HTTP3_MAX_FRAME);
        return STREAM_ITEM_INVALID;
    }
    if (!take_payload(unread, rest, size, payload))
        return STREAM_ITEM_NONE;
    self->state = STREAM_IGNORED;
    return at_settings ? STREAM_ITEM_SETTINGS : STREAM_ITEM_HEADERS;
}

static stream_item take_session_header(stream_reader *self, http3_cursor *unread, error *problem)
{
    http3_cursor rest = *unread;
    uint64_t type, session;
    if (!http3_take_integer(&rest, &type) || !http3_take_integer(&rest, &session))
        return STREAM_ITEM_NONE;
    if (type != HTTP3_WEBTRANSPORT_STREAM || session != 0) {
        error_set(problem, "the second stream does not belong to the WebTransport session");
        return STREAM_ITEM_INVALID;
    }
    *unread = rest;
    self->state = STREAM_AT_MESSAGE;
    return STREAM_ITEM_SESSION_HEADER;
}

static stream_item take_message(const stream_reader *self, http3_cursor *unread,
                                http3_cursor *payload, error *problem)
{
    http3_cursor rest = *unread, length;
    if (!take_payload(&rest, rest, sizeof(uint32_t), &length))
        return STREAM_ITEM_NONE;
    uint32_t size = le_load_32(length.at);
    if (size > self->max_message_bytes) {
        error_set(problem, "a message of %" PRIu32 " bytes is over the limit", size);
        return STREAM_ITEM_INVALID;
    }
    return take_payload(unread, rest, size, payload) ? STREAM_ITEM_MESSAGE : STREAM_ITEM_NONE;
}

static stream_item take_item(stream_reader *self, http3_cursor *unread, http3_cursor *payload,
                             error *problem)
{
    if (self->state == STREAM_IGNORED || self->to_skip) {
        bool all = self->state == STREAM_IGNORED || self->to_skip > unread->left;
        take_payload(unread, *unread, all ? unread->left : self->to_skip, payload);
        self->to_skip -= self->to_skip ? payload->left : 0;
        return STREAM_ITEM_NONE;
    }
    switch (self->state) {
    case STREAM_AT_TYPE:
        return take_type(self, unread);
    case STREAM_AT_SESSION_HEADER:
        return take_session_header(self, unread, problem);
    case STREAM_AT_MESSAGE:
        return take_message(self, unread, payload, problem);
    default:
        return take_frame(self, unread, payload, problem);
    }
}

static void discard_taken(stream_reader *self)
{
    self->bytes.count -= self->taken;
    if (self->bytes.count && self->taken)
        memmove(self->bytes.items, self->bytes.items + self->taken, self->bytes.count);
    self->taken = 0;
    if (!self->bytes.count &&
        (self->state == STREAM_IGNORED || self->bytes.capacity > MAX_IDLE_BYTES))
        array_free(&self->bytes);
}

stream_item stream_reader_next(stream_reader *self, http3_cursor *payload, error *problem)
{
    while (self->taken < self->bytes.count) {
        uint32_t before = self->taken;
        http3_cursor unread = { self->bytes.items + before, self->bytes.count - before };
        stream_item item = take_item(self, &unread, payload, problem);
        self->taken = self->bytes.count - (uint32_t)unread.left;
        if (item == STREAM_ITEM_INVALID)
            self->state = STREAM_IGNORED;
        if (item != STREAM_ITEM_NONE)
            return item;
        if (self->taken == before)
            break;
    }
    discard_taken(self);
    return STREAM_ITEM_NONE;
}
