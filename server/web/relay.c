#include "server/web/relay.h"

#include "common/cli/log.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 16 * 1024,
    MAX_REQUEST_BYTES = 1 << 20,   /* in a connection's life, so that no sender holds the thread */
    MAX_UNSENT_BYTES = 128 * 1024, /* in the kernel */
    REQUEST_TIMEOUT_US = 10000000,
    READING_TIMEOUT_US = 60000000, /* a slow reader's kernel takes output in rare, large steps */
};

bool relay_open(relay *self, const web_connection *client, uint64_t now_us)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    *self = (relay){ *client, pair[0], pair[1], .answered_us = now_us };
    tcp_stream_limit_unsent(client->stream, MAX_UNSENT_BYTES);
    return true;
}

static bool keep_request_bytes(void *context, const uint8_t *data, size_t size)
{
    return byte_queue_add(context, data, size);
}

/* False while the library takes no more. */
static bool pass_request_bytes(relay *self)
{
    byte_queue *waiting = &self->request_bytes;
    while (byte_queue_size(waiting)) {
        ssize_t size =
            send(self->inner, byte_queue_front(waiting), byte_queue_size(waiting), MSG_NOSIGNAL);
        if (size < 0)
            return false;
        byte_queue_take(waiting, (size_t)size);
    }
    return true;
}

static void pump_requests(relay *self)
{
    tcp_stream *stream = self->client.stream;
    error problem = { 0 };
    while (!self->upgrading && pass_request_bytes(self)) {
        if (self->client_ended) {
            shutdown(self->inner, SHUT_WR);
            return;
        }
        tcp_result result =
            tcp_stream_receive(stream, keep_request_bytes, &self->request_bytes, &problem);
        if (result == TCP_WOULD_BLOCK)
            return;
        if (result == TCP_ENDED && stream->in_handshake)
            log_write(LOG_DEBUG, "a connection to the web port ended early: %s", problem.text);
        self->client_ended = result == TCP_ENDED || stream->received_bytes > MAX_REQUEST_BYTES;
    }
}

static relay_outcome pump_responses(relay *self, uint64_t now_us)
{
    tcp_stream *stream = self->client.stream;
    for (;;) {
        tcp_result result = tcp_stream_flush(stream, &(error){ 0 });
        if (result != TCP_OK)
            return result == TCP_ENDED ? RELAY_FINISHED : RELAY_WAITING;
        if (self->library_ended)
            return self->upgrading && !self->client_ended ? RELAY_UPGRADED : RELAY_FINISHED;

        uint8_t chunk[CHUNK_BYTES];
        ssize_t size = recv(self->inner, chunk, sizeof chunk, 0);
        if (size < 0 && errno == EAGAIN)
            return RELAY_WAITING;
        if (size > 0 && !byte_queue_add(&stream->output, chunk, (size_t)size))
            return RELAY_FINISHED;
        self->answered_us = now_us;
        self->library_ended = size <= 0;
        if (self->library_ended && !self->upgrading)
            tcp_stream_end_output(stream);
    }
}

relay_outcome relay_pump(relay *self, uint64_t now_us)
{
    pump_requests(self);
    return pump_responses(self, now_us);
}

bool relay_is_overdue(const relay *self, uint64_t now_us)
{
    bool is_reading = tcp_stream_queued(self->client.stream) > 0;
    return now_us - self->answered_us >= (is_reading ? READING_TIMEOUT_US : REQUEST_TIMEOUT_US);
}

void relay_close(relay *self)
{
    web_connection_close(&self->client);
    close(self->inner);
    byte_queue_free(&self->request_bytes);
    *self = (relay){ 0 };
}
