/* The little of HTTP/3 (RFC 9114) that opens a WebTransport session: integers, settings and header
 * fields. nghttp3 knows no WebTransport, so it is used only for QPACK, with no dynamic table. */
#ifndef PROTOCOL_WEBTRANSPORT_HTTP3_H
#define PROTOCOL_WEBTRANSPORT_HTTP3_H

#include "common/base/error.h"
#include "protocol/webtransport/send_queue.h"

enum {
    HTTP3_CONTROL_STREAM = 0x00,      /* the first integer of a one-way stream */
    HTTP3_WEBTRANSPORT_STREAM = 0x41, /* of a two-way stream; the session's id follows */

    HTTP3_HEADERS_FRAME = 0x01,
    HTTP3_SETTINGS_FRAME = 0x04,

    HTTP3_NO_ERROR = 0x100,
    HTTP3_PROTOCOL_ERROR = 0x101,

    HTTP3_MAX_FRAME = 4096, /* bytes in a frame of headers or settings */
    HTTP3_MAX_FIELD = 512,  /* bytes in a value that we read, with its NUL */
};

/* Unread bytes. */
typedef struct http3_cursor {
    const uint8_t *at;
    size_t left;
} http3_cursor;

/* Takes one of QUIC's variable-length integers. False, with nothing taken, if it is cut short. */
bool http3_take_integer(http3_cursor *from, uint64_t *value);

typedef enum http3_field {
    HTTP3_STATUS,
    HTTP3_METHOD,
    HTTP3_PROTOCOL,
    HTTP3_SCHEME,
    HTTP3_AUTHORITY,
    HTTP3_PATH,
    HTTP3_ORIGIN,
    HTTP3_DRAFT_OFFERED,
    HTTP3_DRAFT_CHOSEN,
    HTTP3_FIELDS
} http3_field;

/* The fields that we know. One that is absent is empty. */
typedef struct http3_headers {
    char values[HTTP3_FIELDS][HTTP3_MAX_FIELD];
} http3_headers;

/* Each reads the payload of a frame. */
bool http3_read_settings(http3_cursor payload, bool *offers_webtransport, error *problem);
bool http3_read_headers(http3_cursor payload, http3_headers *headers, error *problem);

/* Each is false when memory runs out. The settings begin with the type of their stream, and the
 * headers must have a field. */
bool http3_write_settings(send_queue *stream);
bool http3_write_headers(send_queue *stream, const http3_headers *headers);
bool http3_write_stream_header(send_queue *stream);

#endif
