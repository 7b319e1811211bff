#include "protocol/webtransport/http3.h"

#include "common/base/array.h"

#include <assert.h>
#include <nghttp3/nghttp3.h>
#include <string.h>

#define ENABLE_CONNECT_PROTOCOL 0x08
#define ENABLE_DATAGRAMS 0x33

/* Drafts 2, 7 and 13 of WebTransport each have a setting, and browsers differ in which they know.
 * The value 1 means "enabled" in the first, and "one session" in the others. */
static const uint64_t WEBTRANSPORT_SETTINGS[] = { 0x2b603742, 0xc671706a, 0x14e9cd29 };

static const char *const FIELD_NAMES[HTTP3_FIELDS] = {
    [HTTP3_STATUS] = ":status",
    [HTTP3_METHOD] = ":method",
    [HTTP3_PROTOCOL] = ":protocol",
    [HTTP3_SCHEME] = ":scheme",
    [HTTP3_AUTHORITY] = ":authority",
    [HTTP3_PATH] = ":path",
    [HTTP3_ORIGIN] = "origin",
    [HTTP3_DRAFT_OFFERED] = "sec-webtransport-http3-draft02",
    [HTTP3_DRAFT_CHOSEN] = "sec-webtransport-http3-draft",
};

/* Integers. The top two bits of the first byte give the length, and the rest is big-endian. */

bool http3_take_integer(http3_cursor *from, uint64_t *value)
{
    size_t size = from->left ? (size_t)1 << (from->at[0] >> 6) : 1;
    if (size > from->left)
        return false;
    *value = from->at[0] & 0x3f;
    for (size_t i = 1; i < size; i++)
        *value = *value << 8 | from->at[i];
    from->at += size;
    from->left -= size;
    return true;
}

/* A run of integers to be written. */
typedef struct integers {
    uint8_t bytes[64];
    size_t size;
} integers;

static void put_integer(integers *to, uint64_t value)
{
    unsigned order = 0;
    while (value >> ((8U << order) - 2))
        order++;
    size_t size = (size_t)1 << order;
    assert(order < 4 && to->size + size <= sizeof to->bytes);
    value |= (uint64_t)order << (8 * size - 2);
    while (size--)
        to->bytes[to->size++] = (uint8_t)(value >> 8 * size);
}

static bool write_bytes(send_queue *stream, const uint8_t *bytes, size_t size)
{
    uint8_t *space = send_queue_append(stream, size);
    return space && memcpy(space, bytes, size);
}

static bool write_pair(send_queue *stream, uint64_t first, uint64_t second)
{
    integers pair = { 0 };
    put_integer(&pair, first);
    put_integer(&pair, second);
    return write_bytes(stream, pair.bytes, pair.size);
}

/* A session's id is that of its request's stream, and we allow only the first. */
bool http3_write_stream_header(send_queue *stream)
{
    return write_pair(stream, HTTP3_WEBTRANSPORT_STREAM, 0);
}

/* Settings. */

bool http3_read_settings(http3_cursor payload, bool *offers_webtransport, error *problem)
{
    bool datagrams = false, sessions = false;
    for (uint64_t key, value; payload.left;) {
        if (!http3_take_integer(&payload, &key) || !http3_take_integer(&payload, &value))
            return error_fail(problem, "the HTTP/3 settings are cut short");
        datagrams |= key == ENABLE_DATAGRAMS && value;
        for (size_t i = 0; i < COUNT_OF(WEBTRANSPORT_SETTINGS); i++)
            sessions |= key == WEBTRANSPORT_SETTINGS[i] && value;
    }
    *offers_webtransport = datagrams && sessions;
    return true;
}

static void put_enabled(integers *settings, uint64_t key)
{
    put_integer(settings, key);
    put_integer(settings, 1);
}

bool http3_write_settings(send_queue *stream)
{
    integers settings = { 0 };
    put_enabled(&settings, ENABLE_CONNECT_PROTOCOL);
    put_enabled(&settings, ENABLE_DATAGRAMS);
    for (size_t i = 0; i < COUNT_OF(WEBTRANSPORT_SETTINGS); i++)
        put_enabled(&settings, WEBTRANSPORT_SETTINGS[i]);
    return write_bytes(stream, &(uint8_t){ HTTP3_CONTROL_STREAM }, 1) &&
           write_pair(stream, HTTP3_SETTINGS_FRAME, settings.size) &&
           write_bytes(stream, settings.bytes, settings.size);
}

/* Header fields. */

static bool keep_field(http3_headers *headers, nghttp3_vec name, nghttp3_vec value, error *problem)
{
    for (http3_field field = 0; field < HTTP3_FIELDS; field++) {
        const char *known = FIELD_NAMES[field];
        if (name.len != strlen(known) || memcmp(name.base, known, name.len) != 0)
            continue;
        if (value.len >= HTTP3_MAX_FIELD)
            return error_fail(problem, "the header %s has over %d bytes", known,
                              HTTP3_MAX_FIELD - 1);
        if (*headers->values[field] || !nghttp3_check_header_value(value.base, value.len))
            return error_fail(problem, "the header %s is repeated or malformed", known);
        memcpy(headers->values[field], value.base, value.len);
    }
    return true;
}

static bool decode_fields(nghttp3_qpack_decoder *decoder, nghttp3_qpack_stream_context *stream,
                          http3_cursor payload, http3_headers *headers, error *problem)
{
    for (;;) {
        nghttp3_qpack_nv field;
        uint8_t flags = 0;
        nghttp3_ssize used = nghttp3_qpack_decoder_read_request(decoder, stream, &field, &flags,
                                                                payload.at, payload.left, 1);
        if (used >= 0 && flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL)
            return true;
        if (used < 0 || !(flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT))
            return error_fail(problem, "the headers are not valid QPACK");
        payload.at += used;
        payload.left -= (size_t)used;

        bool kept = keep_field(headers, nghttp3_rcbuf_get_buf(field.name),
                               nghttp3_rcbuf_get_buf(field.value), problem);
        nghttp3_rcbuf_decref(field.name);
        nghttp3_rcbuf_decref(field.value);
        if (!kept)
            return false;
    }
}

bool http3_read_headers(http3_cursor payload, http3_headers *headers, error *problem)
{
    memset(headers, 0, sizeof *headers);
    nghttp3_qpack_decoder *decoder;
    nghttp3_qpack_stream_context *stream;
    if (nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) != 0)
        return error_fail(problem, "out of memory");
    bool read = nghttp3_qpack_stream_context_new(&stream, 0, nghttp3_mem_default()) == 0 ||
                error_fail(problem, "out of memory");
    if (read) {
        read = decode_fields(decoder, stream, payload, headers, problem);
        nghttp3_qpack_stream_context_del(stream);
    }
    nghttp3_qpack_decoder_del(decoder);
    return read;
}

bool http3_write_headers(send_queue *stream, const http3_headers *headers)
{
    nghttp3_nv fields[HTTP3_FIELDS];
    size_t count = 0;
    for (http3_field field = 0; field < HTTP3_FIELDS; field++) {
        const char *name = FIELD_NAMES[field], *value = headers->values[field];
        if (*value)
            fields[count++] = (nghttp3_nv){ (uint8_t *)name, (uint8_t *)value, strlen(name),
                                            strlen(value), NGHTTP3_NV_FLAG_NONE };
    }
    const nghttp3_mem *memory = nghttp3_mem_default();
    nghttp3_qpack_encoder *encoder;
    if (nghttp3_qpack_encoder_new(&encoder, 0, memory) != 0)
        return false;

    nghttp3_buf prefix = { 0 }, lines = { 0 }, table_updates = { 0 };
    bool written =
        !nghttp3_qpack_encoder_encode(encoder, &prefix, &lines, &table_updates, 0, fields, count) &&
        write_pair(stream, HTTP3_HEADERS_FRAME,
                   nghttp3_buf_len(&prefix) + nghttp3_buf_len(&lines)) &&
        write_bytes(stream, prefix.pos, nghttp3_buf_len(&prefix)) &&
        write_bytes(stream, lines.pos, nghttp3_buf_len(&lines));
    nghttp3_buf_free(&prefix, memory);
    nghttp3_buf_free(&lines, memory);
    nghttp3_buf_free(&table_updates, memory);
    nghttp3_qpack_encoder_del(encoder);
    return written;
}
