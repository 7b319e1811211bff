#include "protocol/webtransport/session.h"

#include "common/base/little_endian.h"

#include <assert.h>

enum {
    DRAIN_TIMEOUT_MS = 2000,

    /* A browser discards what its page has not read when the connection ends. */
    READING_TIME_MS = 250,
};

static uint64_t after_ms(const webtransport_session *self, uint32_t delay_ms)
{
    return self->quic.host->now_ns + delay_ms * NGTCP2_MILLISECONDS;
}

bool webtransport_begin(webtransport_session *self, uint32_t timeout_ms)
{
    self->peer.address = self->quic.remote;
    self->peer.max_unreliable = WEBTRANSPORT_MAX_UNRELIABLE;
    self->deadline_ns = after_ms(self, timeout_ms);
    self->two_way[QUIC_REQUEST_STREAM].state = STREAM_AT_HEADERS;
    self->two_way[QUIC_MESSAGE_STREAM] =
        (stream_reader){ self->quic.is_server ? STREAM_AT_SESSION_HEADER : STREAM_AT_MESSAGE,
                         .max_message_bytes = self->role->max_message_bytes };
    return http3_write_settings(&self->quic.queues[QUIC_CONTROL_STREAM]);
}

void webtransport_free(webtransport_session *self)
{
    quic_free(&self->quic);
    for (size_t i = 0; i < COUNT_OF(self->two_way); i++)
        stream_reader_free(&self->two_way[i]);
    for (size_t i = 0; i < COUNT_OF(self->one_way); i++)
        stream_reader_free(&self->one_way[i]);
}

/* Opening. */

static bool report_opened(webtransport_session *self, error *problem)
{
    const ngtcp2_transport_params *theirs =
        ngtcp2_conn_get_remote_transport_params(self->quic.conn);
    if (theirs->max_datagram_frame_size < QUIC_DATAGRAM_FRAME_HEADER + QUIC_MAX_DATAGRAM)
        return error_fail(problem, "the other end takes no datagrams of %d bytes",
                          QUIC_MAX_DATAGRAM);
    self->stage = WEBTRANSPORT_OPEN;
    self->is_held = self->was_opened = self->quic.holds_acks = true;
    self->deadline_ns = UINT64_MAX;
    const transport_listener *listener = &self->peer.via->listener;
    listener->opened(listener->context, &self->peer);
    return true;
}

bool webtransport_open(webtransport_session *self, error *problem)
{
    int64_t id;
    if (ngtcp2_conn_open_bidi_stream(self->quic.conn, &id, NULL) != 0 ||
        !http3_write_stream_header(&self->quic.queues[QUIC_MESSAGE_STREAM]))
        return error_fail(problem, "cannot open the session's stream");
    assert(id == quic_stream_id(&self->quic, QUIC_MESSAGE_STREAM));
    return report_opened(self, problem);
}

/* Receiving. */

static bool is_listening(const webtransport_session *self)
{
    return self->stage < WEBTRANSPORT_DRAINING && !self->quic.ended;
}

static void report_message(webtransport_session *self, message_kind kind, http3_cursor payload)
{
    const transport_listener *listener = &self->peer.via->listener;
    listener->received(listener->context, &self->peer,
                       &(message){ kind, .data = payload.at, .size = payload.left });
}

static bool handle_item(webtransport_session *self, stream_item item, http3_cursor payload,
                        error *problem)
{
    bool offers_webtransport;
    http3_headers headers;
    switch (item) {
    case STREAM_ITEM_SETTINGS:
        return http3_read_settings(payload, &offers_webtransport, problem) &&
               (!self->role->on_settings ||
                self->role->on_settings(self, offers_webtransport, problem));
    case STREAM_ITEM_HEADERS:
        return http3_read_headers(payload, &headers, problem) &&
               self->role->on_headers(self, &headers, problem);
    case STREAM_ITEM_SESSION_HEADER:
        return self->stage == WEBTRANSPORT_AGREED
                   ? report_opened(self, problem)
                   : error_fail(problem, "a stream came before its WebTransport session");
    case STREAM_ITEM_MESSAGE:
        report_message(self, MESSAGE_RELIABLE, payload);
        return true;
    default:
        return false;
    }
}

/* A stream's id is four times its index, plus 2 if it is one-way, plus 1 if it is the server's.
 * NULL past our limit, which ngtcp2 raises by itself whenever an unused stream is reset. */
static stream_reader *reader_of(webtransport_session *self, uint32_t id)
{
    if (id / 4 >= (id & 2 ? COUNT_OF(self->one_way) : COUNT_OF(self->two_way)))
        return NULL;
    return &(id & 2 ? self->one_way : self->two_way)[id / 4];
}

static bool read_stream(webtransport_session *self, const message *part, error *problem)
{
    stream_reader *reader = reader_of(self, part->connection);
    if (!reader)
        return error_fail(problem, "the other end opened too many streams");
    if (!stream_reader_add(reader, part->data, part->size))
        return error_fail(problem, "out of memory");
    while (is_listening(self)) {
        http3_cursor payload;
        stream_item item = stream_reader_next(reader, &payload, problem);
        if (item == STREAM_ITEM_NONE)
            break;
        if (!handle_item(self, item, payload, problem))
            return false;
    }
    return true;
}

/* One that overtakes the opening of the session is lost, as any datagram may be. One that shares
 * its packet with the close is not, because it may say that the client quits. */
static void read_datagram(webtransport_session *self, const message *datagram)
{
    http3_cursor payload = { datagram->data, datagram->size };
    uint64_t session_id;
    if (self->stage == WEBTRANSPORT_OPEN && http3_take_integer(&payload, &session_id) &&
        session_id == 0)
        report_message(self, MESSAGE_UNRELIABLE, payload);
}

static void report_violation(webtransport_session *self, const char *reason)
{
    const transport_listener *listener = &self->peer.via->listener;
    if (self->stage == WEBTRANSPORT_OPEN && listener->violated)
        listener->violated(listener->context, &self->peer, reason);
    else
        quic_close(&self->quic, HTTP3_PROTOCOL_ERROR, reason);
}

void webtransport_receive(webtransport_session *self, const ngtcp2_path *path,
                          const uint8_t *packet, size_t size)
{
    quic_read(&self->quic, path, packet, size);

    /* Anyone who has seen a packet knows the connection's id, and must not get it closed as a
     * flood. */
    if (ngtcp2_path_eq(path, ngtcp2_conn_get_path(self->quic.conn)))
        self->peer.received_bytes += size;
    self->peer.last_ack = self->quic.acks;
    self->peer.queued_bytes = self->quic.queues[QUIC_MESSAGE_STREAM].memory;

    message item;
    error problem;
    for (size_t cursor = 0; message_batch_next(&self->quic.host->arrived, &cursor, &item);) {
        if (item.kind == MESSAGE_CLOSE && !(item.connection & 2))
            quic_close(&self->quic, HTTP3_NO_ERROR, "the other end closed the session");
        else if (item.kind == MESSAGE_UNRELIABLE)
            read_datagram(self, &item);
        else if (item.kind == MESSAGE_RELIABLE && is_listening(self) &&
                 !read_stream(self, &item, &problem))
            report_violation(self, problem.text);
    }
}

/* Sending and closing. */

bool webtransport_send(webtransport_session *self, const message *item)
{
    if (self->stage != WEBTRANSPORT_OPEN)
        return true;
    if (item->kind == MESSAGE_UNRELIABLE) {
        assert(item->size <= self->peer.max_unreliable);
        ngtcp2_vec parts[] = { { &(uint8_t){ 0 }, 1 }, { (uint8_t *)item->data, item->size } };
        quic_write_datagram(&self->quic, parts, item->size ? 2 : 1);
        return true;
    }
    uint8_t *space = quic_append(&self->quic, QUIC_MESSAGE_STREAM, sizeof(uint32_t) + item->size);
    if (!space)
        return false;
    le_store_32(space, (uint32_t)item->size);
    if (item->size)
        memcpy(space + sizeof(uint32_t), item->data, item->size);
    self->peer.queued_bytes = self->quic.queues[QUIC_MESSAGE_STREAM].memory;
    return true;
}

void webtransport_close(webtransport_session *self, transport_close_mode mode)
{
    self->is_held = self->quic.holds_acks = false;
    self->stage = WEBTRANSPORT_DRAINING;
    self->deadline_ns = after_ms(self, DRAIN_TIMEOUT_MS);
    if (mode == TRANSPORT_ABORT)
        quic_close(&self->quic, HTTP3_NO_ERROR, "");
    self->quic.ended |= mode == TRANSPORT_FORGET;
}

void webtransport_write(webtransport_session *self)
{
    bool draining = self->stage == WEBTRANSPORT_DRAINING;
    if (draining && quic_is_drained(&self->quic) &&
        self->deadline_ns > after_ms(self, READING_TIME_MS))
        self->deadline_ns = after_ms(self, READING_TIME_MS);

    if (self->quic.host->now_ns < self->deadline_ns)
        quic_write(&self->quic);
    else
        quic_close(&self->quic, HTTP3_NO_ERROR,
                   draining         ? ""
                   : self->quic.tls ? "the QUIC handshake took too long"
                                    : "no WebTransport session was opened in time");
}
