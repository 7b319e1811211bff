/* Packets are not paced. A session's ticks and budgets spread them already, and a snapshot that
 * waited for a pacer would only arrive older. */
#include "protocol/webtransport/quic.h"

#include <assert.h>
#include <inttypes.h>

enum {
    MAX_UNACKED_PACKETS = 10, /* a peer that sends this many at once is waiting for our acks */

    NEARLY_FULL_BYTES = 2 * DATAGRAM_MAX_SENT, /* left of the congestion window */
};

/* Ending. */

static void send_close(quic_connection *self, const ngtcp2_ccerr *cause)
{
    uint8_t packet[DATAGRAM_MAX_SENT];
    ngtcp2_path_storage to;
    ngtcp2_path_storage_zero(&to);
    ngtcp2_ssize size = ngtcp2_conn_write_connection_close(
        self->conn, &to.path, NULL, packet, sizeof packet, cause, self->host->now_ns);
    if (size > 0)
        self->host->send(self->host->context, &to.path, packet, (size_t)size);
}

void quic_close(quic_connection *self, uint64_t code, const char *reason)
{
    if (self->ended)
        return;
    self->ended = true;
    error_set(&self->failure, "%s", reason);
    ngtcp2_ccerr cause;
    ngtcp2_ccerr_set_application_error(&cause, code, (const uint8_t *)reason, strlen(reason));
    send_close(self, &cause);
}

static const char *alert_name(uint64_t alert)
{
    const char *name = gnutls_alert_get_name((gnutls_alert_description_t)(alert & 0xff));
    return name ? name : "an unknown alert";
}

static void explain_received_close(quic_connection *self)
{
    ngtcp2_ccerr cause = quic_received_close(self->conn);
    char code[64];
    if (cause.type == NGTCP2_CCERR_TYPE_TRANSPORT && cause.error_code >> 8 == 1)
        snprintf(code, sizeof code, "TLS: %s", alert_name(cause.error_code));
    else
        snprintf(code, sizeof code, "code 0x%" PRIx64, cause.error_code);
    error_set(&self->failure, "the %s closed the connection (%s)%s%.*s",
              self->is_server ? "client" : "server", code, cause.reasonlen ? ": " : "",
              (int)cause.reasonlen, cause.reasonlen ? (const char *)cause.reason : "");
}

/* `status` is an error of ngtcp2's. */
static void fail(quic_connection *self, int status)
{
    self->ended = true;
    ngtcp2_ccerr cause;
    if (status == NGTCP2_ERR_DRAINING) {
        explain_received_close(self);
    } else if (status == NGTCP2_ERR_CRYPTO) {
        uint8_t alert = ngtcp2_conn_get_tls_alert(self->conn);
        error_set(&self->failure, "TLS failed: %s", alert_name(alert));
        ngtcp2_ccerr_set_tls_alert(&cause, alert, NULL, 0);
        send_close(self, &cause);
    } else {
        error_set(&self->failure, "QUIC failed: %s", ngtcp2_strerror(status));
        ngtcp2_ccerr_set_liberr(&cause, status, NULL, 0);
        if (status != NGTCP2_ERR_IDLE_CLOSE && status != NGTCP2_ERR_DROP_CONN)
            send_close(self, &cause);
    }
}

/* Reading. */

void quic_read(quic_connection *self, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    message_batch_clear(&self->host->arrived);
    if (self->ended)
        return;
    self->packets_since_write++;
    int status = ngtcp2_conn_read_pkt(self->conn, path, NULL, packet, size, self->host->now_ns);
    if (status) {
        fail(self, status);
        return;
    }

    /* A server can open it before the handshake is complete, which saves a round trip. */
    int64_t id;
    if (!self->has_control_stream)
        self->has_control_stream = ngtcp2_conn_open_uni_stream(self->conn, &id, NULL) == 0;

    /* ngtcp2 has the keys now. Without the session, the certificate may be replaced. */
    if (self->tls && ngtcp2_conn_get_handshake_completed(self->conn)) {
        ngtcp2_conn_set_tls_native_handle(self->conn, NULL);
        gnutls_deinit(self->tls);
        self->tls = NULL;
    }
}

/* Writing. */

uint8_t *quic_append(quic_connection *self, quic_stream stream, size_t size)
{
    return send_queue_append(&self->queues[stream], size);
}

static size_t unsent_bytes(const quic_connection *self)
{
    size_t total = 0;
    for (quic_stream each = 0; each < QUIC_STREAMS; each++)
        total += self->queues[each].unsent;
    return total;
}

static size_t bytes_in_flight(const quic_connection *self)
{
    size_t total = 0;
    for (quic_stream each = 0; each < QUIC_STREAMS; each++)
        total += self->queues[each].in_flight;
    return total;
}

/* The state of one call that writes. */
typedef struct writer {
    const ngtcp2_vec *datagram; /* until it is written */
    size_t datagram_parts;
    size_t allowance; /* stream bytes that may still be written */
    bool blocked[QUIC_STREAMS];
    ngtcp2_path_storage to;
    uint8_t packet[DATAGRAM_MAX_SENT];
} writer;

/* Streams leave a third of the congestion window free, so that a long message does not stop the
 * snapshots. The window shrinks suddenly, so a smaller share would often be gone. */
static size_t stream_allowance(const quic_connection *self)
{
    size_t in_flight = bytes_in_flight(self);
    size_t share = (ngtcp2_conn_get_cwnd_left(self->conn) + in_flight) / 3 * 2;
    size_t most = share > DATAGRAM_MAX_SENT ? share : DATAGRAM_MAX_SENT;
    return most > in_flight ? most - in_flight : 0;
}

static ngtcp2_ssize write_stream(quic_connection *self, writer *out, quic_stream stream)
{
    ngtcp2_vec data;
    data.base = send_queue_peek(&self->queues[stream], &data.len);
    ngtcp2_ssize taken = -1;
    ngtcp2_ssize size = ngtcp2_conn_writev_stream(
        self->conn, &out->to.path, NULL, out->packet, sizeof out->packet, &taken,
        NGTCP2_WRITE_STREAM_FLAG_MORE, quic_stream_id(self, stream), &data, 1, self->host->now_ns);
    if (taken > 0) {
        send_queue_mark_sent(&self->queues[stream], (size_t)taken);
        out->allowance -= (size_t)taken < out->allowance ? (size_t)taken : out->allowance;
    }
    out->blocked[stream] = size == NGTCP2_ERR_STREAM_DATA_BLOCKED;
    return out->blocked[stream] ? NGTCP2_ERR_WRITE_MORE : size;
}

/* Adds to the packet. Returns its size once it is complete, zero if nothing more can be sent, or
 * NGTCP2_ERR_WRITE_MORE. */
static ngtcp2_ssize write_frames(quic_connection *self, writer *out)
{
    for (quic_stream each = QUIC_STREAMS; out->allowance && each-- > 0;)
        if (self->queues[each].unsent && !out->blocked[each])
            return write_stream(self, out, each);
    if (!out->datagram)
        return ngtcp2_conn_write_pkt(self->conn, &out->to.path, NULL, out->packet,
                                     sizeof out->packet, self->host->now_ns);
    int accepted = 0;
    ngtcp2_ssize size = ngtcp2_conn_writev_datagram(
        self->conn, &out->to.path, NULL, out->packet, sizeof out->packet, &accepted, 0, 0,
        out->datagram, out->datagram_parts, self->host->now_ns);
    if (accepted)
        out->datagram = NULL;
    return size;
}

/* The last call, with nothing to write, tells congestion control that the game sets the rate and
 * the link does not. Without it, a lossy link gets ever smaller windows. False for a drop. */
static bool write_packets(quic_connection *self, const ngtcp2_vec *datagram, size_t parts)
{
    writer out; /* the packet is too large to zero each time */
    out.datagram = datagram;
    out.datagram_parts = parts;
    out.allowance = unsent_bytes(self) ? stream_allowance(self) : 0;
    memset(out.blocked, 0, sizeof out.blocked);
    out.blocked[QUIC_CONTROL_STREAM] = !self->has_control_stream;
    ngtcp2_path_storage_zero(&out.to);
    self->packets_since_write = 0;

    ngtcp2_ssize size;
    do {
        size = write_frames(self, &out);
        if (size > 0)
            self->host->send(self->host->context, &out.to.path, out.packet, (size_t)size);
    } while (size > 0 || size == NGTCP2_ERR_WRITE_MORE);
    if (size < 0)
        fail(self, (int)size);
    return !out.datagram;
}

void quic_write(quic_connection *self)
{
    if (self->ended)
        return;
    int status = ngtcp2_conn_handle_expiry(self->conn, self->host->now_ns);
    if (status)
        fail(self, status);
    else
        write_packets(self, NULL, 0);
}

/* ngtcp2 sets no probe timer for datagrams, so a window that is full of lost ones would stay shut
 * for ever. Stream data does set it, and HTTP/3 reserves frame types for the receiver to ignore. */
static void arm_probe_timer(quic_connection *self)
{
    static const uint8_t EMPTY_RESERVED_FRAME[] = { 0x21, 0 };
    if (ngtcp2_conn_get_cwnd_left(self->conn) > NEARLY_FULL_BYTES || bytes_in_flight(self) ||
        self->queues[QUIC_CONTROL_STREAM].unsent)
        return;
    uint8_t *frame = quic_append(self, QUIC_CONTROL_STREAM, sizeof EMPTY_RESERVED_FRAME);
    if (frame)
        memcpy(frame, EMPTY_RESERVED_FRAME, sizeof EMPTY_RESERVED_FRAME);
}

void quic_write_datagram(quic_connection *self, const ngtcp2_vec *parts, size_t count)
{
    if (self->ended)
        return;
    arm_probe_timer(self);
    self->host->dropped += !write_packets(self, parts, count);
}

/* Timing. */

bool quic_is_drained(const quic_connection *self)
{
    return !unsent_bytes(self) && !bytes_in_flight(self);
}

bool quic_is_urgent(const quic_connection *self)
{
    return !self->holds_acks || unsent_bytes(self) ||
           self->packets_since_write >= MAX_UNACKED_PACKETS;
}

/* By itself ngtcp2 answers nearly every packet with an ack. Running its timers late lets the next
 * snapshot or input carry that, which halves the datagrams. */
uint64_t quic_due_ns(const quic_connection *self)
{
    assert(!self->ended);
    uint64_t expiry_ns = ngtcp2_conn_get_expiry(self->conn);
    uint64_t hold_ns = self->holds_acks ? QUIC_ACK_HOLD_MS * NGTCP2_MILLISECONDS : 0;
    return expiry_ns < UINT64_MAX - hold_ns ? expiry_ns + hold_ns : UINT64_MAX;
}
