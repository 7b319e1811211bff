/* Cuts the incoming bytes of one QUIC stream into the items that a session acts on, however the
 * packets divide them. It keeps at most one unfinished item, and skips all else as it arrives. */
#ifndef PROTOCOL_WEBTRANSPORT_STREAM_READER_H
#define PROTOCOL_WEBTRANSPORT_STREAM_READER_H

#include "common/base/array.h"
#include "protocol/webtransport/http3.h"

/* What comes next on the stream. */
typedef enum stream_state {
    STREAM_AT_TYPE,           /* the start of a one-way stream */
    STREAM_AT_SETTINGS,       /* on a control stream */
    STREAM_AT_HEADERS,        /* the start of the request's stream */
    STREAM_AT_SESSION_HEADER, /* the start of the message stream, as the client writes it */
    STREAM_AT_MESSAGE,        /* a 32-bit little-endian length, and that many bytes */
    STREAM_IGNORED,           /* QPACK's streams, and what follows the settings or the headers */
} stream_state;

typedef enum stream_item {
    STREAM_ITEM_NONE, /* more bytes are needed */
    STREAM_ITEM_SETTINGS,
    STREAM_ITEM_HEADERS,
    STREAM_ITEM_SESSION_HEADER,
    STREAM_ITEM_MESSAGE,
    STREAM_ITEM_INVALID, /* the rest of the stream is ignored */
} stream_item;

/* Set the first two fields, and leave the rest zero. */
typedef struct stream_reader {
    stream_state state;
    uint32_t max_message_bytes;
    uint64_t to_skip; /* of a frame that we do not know */
    uint32_t taken;   /* of `bytes` */
    ARRAY(uint8_t) bytes;
} stream_reader;

/* False when memory runs out. Take every item before adding more. */
bool stream_reader_add(stream_reader *self, const uint8_t *bytes, size_t size);

/* The payload lasts until the next call. */
stream_item stream_reader_next(stream_reader *self, http3_cursor *payload, error *problem);

void stream_reader_free(stream_reader *self);

#endif
