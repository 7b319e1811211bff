#include "protocol/websocket/tcp_stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 16 * 1024 };

/* GnuTLS's view of the network. */

static ssize_t pull(gnutls_transport_ptr_t context, void *into, size_t size)
{
    tcp_stream *self = context;
    if (self->input.left)
        return (ssize_t)bytes_read_some(&self->input, into, size);
    gnutls_transport_set_errno(self->tls, EAGAIN);
    return -1;
}

static ssize_t push(gnutls_transport_ptr_t context, const void *data, size_t size)
{
    tcp_stream *self = context;
    if (byte_queue_add(&self->encrypted, data, size))
        return (ssize_t)size;
    gnutls_transport_set_errno(self->tls, ENOMEM);
    return -1;
}

static bool fail_with_tls(const tcp_stream *self, int code, error *problem)
{
    gnutls_datum_t why;
    if (code != GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR ||
        gnutls_certificate_verification_status_print(
            gnutls_session_get_verify_cert_status(self->tls), GNUTLS_CRT_X509, &why, 0) < 0)
        return error_fail(problem, "TLS failed: %s", gnutls_strerror(code));
    error_set(problem, "TLS failed: %.*s", (int)why.size - 1, why.data); /* it ends with a space */
    gnutls_free(why.data);
    return false;
}

static bool continue_handshake(tcp_stream *self, error *problem)
{
    int result;
    do
        result = gnutls_handshake(self->tls);
    while (result == GNUTLS_E_AGAIN && self->input.left);
    self->in_handshake = result < 0;
    return result >= 0 || result == GNUTLS_E_AGAIN || fail_with_tls(self, result, problem);
}

/* A request to renegotiate is an error like any other. */
static bool decrypt_input(tcp_stream *self, tcp_sink *sink, void *context, error *problem)
{
    if (self->in_handshake && !continue_handshake(self, problem))
        return false;
    while (!self->in_handshake && (self->input.left || gnutls_record_check_pending(self->tls))) {
        uint8_t plain[READ_BYTES];
        ssize_t size = gnutls_record_recv(self->tls, plain, sizeof plain);
        if (!size)
            return error_fail(problem, "the other end closed the connection");
        if (size < 0 && size != GNUTLS_E_AGAIN)
            return fail_with_tls(self, (int)size, problem);
        if (size > 0 && !sink(context, plain, (size_t)size))
            return false;
    }
    return true;
}

static bool encrypt_output(tcp_stream *self, error *problem)
{
    while (!self->in_handshake && byte_queue_size(&self->output)) {
        ssize_t size = gnutls_record_send(self->tls, byte_queue_front(&self->output),
                                          byte_queue_size(&self->output));
        if (size < 0)
            return fail_with_tls(self, (int)size, problem);
        byte_queue_take(&self->output, (size_t)size);
    }
    return true;
}

/* The socket. */

tcp_stream *tcp_stream_create(int socket, gnutls_session_t tls)
{
    tcp_stream *self = malloc(sizeof *self);
    if (!self) {
        close(socket);
        gnutls_deinit(tls);
        return NULL;
    }
    *self = (tcp_stream){ .socket = socket, .tls = tls, .in_handshake = tls };
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (tls) {
        gnutls_transport_set_ptr(tls, self);
        gnutls_transport_set_pull_function(tls, pull);
        gnutls_transport_set_push_function(tls, push);
        gnutls_handshake_set_timeout(tls, 0);    /* the user keeps the deadlines */
        continue_handshake(self, &(error){ 0 }); /* a client speaks first */
    }
    return self;
}

void tcp_stream_destroy(tcp_stream *self)
{
    if (!self)
        return;
    close(self->socket);
    gnutls_deinit(self->tls);
    byte_queue_free(&self->output);
    byte_queue_free(&self->encrypted);
    free(self);
}

void tcp_stream_limit_unsent(const tcp_stream *self, int bytes)
{
    setsockopt(self->socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

static tcp_result result_of_errno(error *problem)
{
    if (errno == EAGAIN)
        return TCP_WOULD_BLOCK;
    error_set(problem, "%s", strerror(errno));
    return TCP_ENDED;
}

tcp_result tcp_stream_receive(tcp_stream *self, tcp_sink *sink, void *context, error *problem)
{
    uint8_t input[READ_BYTES];
    ssize_t size = recv(self->socket, input, sizeof input, 0);
    if (size < 0)
        return result_of_errno(problem);
    if (!size) {
        error_set(problem, "the other end closed the connection");
        return TCP_ENDED;
    }
    self->received_bytes += (size_t)size;
    if (!self->tls)
        return sink(context, input, (size_t)size) ? TCP_OK : TCP_ENDED;

    self->input = (byte_reader){ input, .left = (size_t)size };
    bool open = decrypt_input(self, sink, context, problem);
    self->input = (byte_reader){ 0 };
    return open ? TCP_OK : TCP_ENDED;
}

tcp_result tcp_stream_flush(tcp_stream *self, error *problem)
{
    if (self->tls && !encrypt_output(self, problem))
        return TCP_ENDED;
    byte_queue *ready = self->tls ? &self->encrypted : &self->output;
    if (!byte_queue_size(ready))
        return TCP_OK;

    /* Without MSG_EOR, Linux adds up to 64 KiB to its last segment before it minds its limit on
     * unsent bytes. */
    ssize_t size =
        send(self->socket, byte_queue_front(ready), byte_queue_size(ready), MSG_NOSIGNAL | MSG_EOR);
    if (size < 0)
        return result_of_errno(problem);
    byte_queue_take(ready, (size_t)size);
    return byte_queue_size(ready) ? TCP_WOULD_BLOCK : TCP_OK;
}

void tcp_stream_end_output(tcp_stream *self)
{
    if (self->tls && !self->in_handshake && encrypt_output(self, &(error){ 0 }))
        gnutls_bye(self->tls, GNUTLS_SHUT_WR);
}
