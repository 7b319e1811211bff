/* A TCP socket that never blocks, plain or under TLS. GnuTLS works between buffers and never sees
 * the socket, so each receive and each flush is one system call, with TLS or without. */
#ifndef PROTOCOL_WEBSOCKET_TCP_STREAM_H
#define PROTOCOL_WEBSOCKET_TCP_STREAM_H

#include "common/base/bytes.h"
#include "common/base/error.h"
#include "protocol/websocket/byte_queue.h"

#include <gnutls/gnutls.h>

typedef struct tcp_stream {
    int socket;
    byte_queue output;       /* for the user to add to. It leaves with the next flush */
    uint64_t received_bytes; /* from the socket, in all */

    gnutls_session_t tls; /* optional */
    bool in_handshake;
    byte_queue encrypted; /* output that the socket has not taken yet */
    byte_reader input;    /* during a receive, what GnuTLS has not read yet */
} tcp_stream;

typedef enum tcp_result {
    TCP_OK,
    TCP_WOULD_BLOCK,
    TCP_ENDED, /* the other end closed it, or it failed */
} tcp_result;

/* Takes over the socket and the TLS session, which may be NULL. Returns NULL, having closed both,
 * when memory runs out. */
tcp_stream *tcp_stream_create(int socket, gnutls_session_t tls);
void tcp_stream_destroy(tcp_stream *self);

/* Makes the socket refuse output while it holds this much that it has not sent. Otherwise it would
 * queue megabytes for a slow reader, with no way to drop them. */
void tcp_stream_limit_unsent(const tcp_stream *self, int bytes);

/* Gives what has arrived to `sink`, in any number of parts. A sink that returns false ends the
 * stream. TLS may have an answer to flush afterwards. */
typedef bool tcp_sink(void *context, const uint8_t *data, size_t size);
tcp_result tcp_stream_receive(tcp_stream *self, tcp_sink *sink, void *context, error *problem);

/* After TCP_WOULD_BLOCK, call it again when the socket is writable. Output that waits for the TLS
 * handshake does not count as blocked. */
tcp_result tcp_stream_flush(tcp_stream *self, error *problem);

/* Has the next flush tell TLS's other end that no more output follows. */
void tcp_stream_end_output(tcp_stream *self);

static inline size_t tcp_stream_queued(const tcp_stream *self)
{
    return byte_queue_size(&self->output) + byte_queue_size(&self->encrypted);
}

#endif
