/* One QUIC connection on ngtcp2 and GnuTLS, with the few streams that a WebTransport session needs.
 * It has no socket or clock: packets and the time come from its host. */
#ifndef PROTOCOL_WEBTRANSPORT_QUIC_H
#define PROTOCOL_WEBTRANSPORT_QUIC_H

#include "common/base/map.h"
#include "protocol/udp/udp_socket.h"
#include "protocol/webtransport/ngtcp2_versions.h"
#include "protocol/webtransport/send_queue.h"

enum {
    QUIC_ID_BYTES = 8, /* of our connection ids */

    /* A packet less the longest header, the tag, and a DATAGRAM frame's type and length. */
    QUIC_DATAGRAM_FRAME_HEADER = 3,
    QUIC_MAX_DATAGRAM =
        DATAGRAM_MAX_SENT - (1 + NGTCP2_MAX_CIDLEN + 4) - 16 - QUIC_DATAGRAM_FRAME_HEADER,

    /* What the other end may open in the whole life of a connection. HTTP/3 needs three one-way
     * streams, and an extension may add some. */
    QUIC_CLIENT_TWO_WAY_STREAMS = 2,
    QUIC_ONE_WAY_STREAMS = 6,

    QUIC_MAX_MEMORY = 2 << 20, /* that ngtcp2 may allocate for a connection */
    QUIC_ACK_HOLD_MS = 40,     /* how long an ack may wait to share a packet: over a 30 Hz tick */
};

/* The streams that we write to. The first two are the client's two-way streams, in order. */
typedef enum quic_stream {
    QUIC_REQUEST_STREAM,
    QUIC_MESSAGE_STREAM,
    QUIC_CONTROL_STREAM,
    QUIC_STREAMS
} quic_stream;

/* What the connections of one socket share. */
typedef struct quic_host {
    void *context;
    void (*send)(void *context, const ngtcp2_path *path, const uint8_t *packet, size_t size);
    uint64_t now_ns;
    uint32_t idle_timeout_ms; /* the caller's; QUIC's own is set to twice this */
    uint32_t window_bytes;    /* that the other end may send ahead on a stream */

    hash_map slots;   /* by each of our connection ids */
    uint64_t dropped; /* datagrams that congestion control held back */

    /* What the last packet brought: a stream's next bytes as RELIABLE, its end as CLOSE, each with
     * the stream's id as the connection, and a datagram as UNRELIABLE. It is collected here because
     * nothing may be sent from inside ngtcp2's callbacks. */
    message_batch arrived;
} quic_host;

typedef struct quic_connection {
    quic_host *host;
    ngtcp2_conn *conn;
    bool is_server;
    bool ended; /* nothing more is sent or received, and `failure` says why */
    bool has_control_stream;
    bool holds_acks; /* the owner sets it once data flows both ways */
    uint32_t packets_since_write;
    uint32_t acks;      /* changes whenever the other end acknowledges data */
    net_address remote; /* the last address at which the other end proved that it receives */
    send_queue queues[QUIC_STREAMS];

    ngtcp2_mem allocator;
    size_t memory;
    uint32_t slot;
    ARRAY(uint64_t) ids;
    gnutls_session_t tls; /* until the handshake is complete */
    ngtcp2_crypto_conn_ref tls_link;
    error failure;
} quic_connection;

static inline int64_t quic_stream_id(const quic_connection *self, quic_stream stream)
{
    return stream == QUIC_CONTROL_STREAM ? 2 + self->is_server : 4 * (int64_t)stream;
}

/* quic_setup.c. Set `host` and `slot` in a zeroed connection, start it with one of these, and call
 * quic_free even if that fails. The credentials must last for as long as `tls` is set. */

/* `initial` has a valid Retry token, which holds `original_id`. */
bool quic_accept(quic_connection *self, const ngtcp2_path *path, const ngtcp2_pkt_hd *initial,
                 const ngtcp2_cid *original_id, gnutls_certificate_credentials_t credentials);

/* The caller then tells `tls` how to verify the server. */
bool quic_connect(quic_connection *self, const ngtcp2_path *path,
                  gnutls_certificate_credentials_t credentials);
void quic_free(quic_connection *self);

/* quic.c. Any of these may end the connection. */

/* Replaces the host's `arrived`, and sends nothing. */
void quic_read(quic_connection *self, const ngtcp2_path *path, const uint8_t *packet, size_t size);

/* Queues `size` bytes on the stream, for the caller to fill. NULL when memory runs out. */
uint8_t *quic_append(quic_connection *self, quic_stream stream, size_t size);

/* Runs the timers that are due, and sends what congestion control allows. */
void quic_write(quic_connection *self);

/* Sends the parts as one datagram, after what is queued, or else drops it. */
void quic_write_datagram(quic_connection *self, const ngtcp2_vec *parts, size_t count);

/* Whether quic_write should follow the last read at once. Otherwise it can wait for quic_due_ns. */
bool quic_is_urgent(const quic_connection *self);
uint64_t quic_due_ns(const quic_connection *self);

/* Whether the other end has acknowledged all that was queued. */
bool quic_is_drained(const quic_connection *self);

/* Ends the connection, and tells the other end once. `code` is the application's. */
void quic_close(quic_connection *self, uint64_t code, const char *reason);

#endif
