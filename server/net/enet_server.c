#include "server/net/enet_server.h"

#include "common/cli/clock.h"

#include <errno.h>
#include <sodium.h>

enum {
    MAX_EARLY_BYTES = 64 * 1024,
    MAX_BATCHES = 256, /* in a poll, so that a flood cannot hold the thread */
};

static enet_endpoint *update_time(transport *base)
{
    enet_endpoint *endpoint = (enet_endpoint *)base;
    endpoint->now_ms = clock_now_us() / 1000;
    return endpoint;
}

static void transmit(void *context, const net_path *path, const uint8_t *bytes, size_t size)
{
    udp_send(&((enet_server *)context)->socket, path, bytes, size);
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    update_time(peer->via);
    enet_endpoint_close(peer, mode);
}

static void flush(transport *base)
{
    enet_endpoint_flush(update_time(base));
    udp_flush(&((enet_server *)base)->socket);
}

static bool poll_socket(transport *base)
{
    enet_server *self = (enet_server *)base;
    bool unfinished = true;
    for (int i = 0; unfinished && i < MAX_BATCHES; i++)
        unfinished = udp_receive(&self->socket, enet_acceptor_receive, update_time(base));
    enet_endpoint_run_timers(&self->acceptor.endpoint);
    flush(base);
    return unfinished;
}

static void sweep(transport *base, uint64_t now_us)
{
    (void)now_us;
    enet_endpoint *endpoint = update_time(base);
    for (uint32_t i = 0; i < endpoint->used; i++)
        enet_link_sweep(&endpoint->links[i]);
}

static transport_status status(const transport *base)
{
    const enet_server *self = (const enet_server *)base;
    const enet_endpoint *endpoint = &self->acceptor.endpoint;
    uint64_t due_ms = endpoint->earliest_ms;
    return (transport_status){ .peers = endpoint->count,
                               .due_us = due_ms == ENET_NEVER ? 0 : due_ms * 1000,
                               .reads = self->socket.datagrams,
                               .socket_errors = self->socket.errors };
}

static void destroy(transport *base)
{
    enet_server *self = (enet_server *)base;
    enet_acceptor_free(&self->acceptor);
    udp_close(&self->socket);
    free(self);
}

enet_server *enet_server_open(const host_port *listen, const connections_config *limits,
                              int buffer_bytes, error *problem)
{
    static const transport_ops ops = { NULL,  enet_endpoint_send, close_peer,
                                       flush, poll_socket,        destroy };
    enet_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    /* Telling a client that its address is over the limit takes a link too. Past twice the limit,
     * its connect is ignored. */
    *self = (enet_server){ { .endpoint = { .base = { &ops, .address = enet_endpoint_address },
                                           .capacity = limits->max_clients + CONNECTION_SPARES,
                                           .timeout_ms = limits->idle_timeout_ms,
                                           .max_message_bytes = SERVER_TRANSPORT_MAX_MESSAGE,
                                           .max_early_bytes = MAX_EARLY_BYTES,
                                           .transmit = transmit },
                             .max_per_address = 2 * limits->max_per_address,
                             .handshake_timeout_ms = limits->handshake_timeout_ms },
                           .socket.descriptor = -1 };
    randombytes_buf(self->acceptor.secret, sizeof self->acceptor.secret);
    net_address local;
    if ((enet_acceptor_init(&self->acceptor) || error_fail(problem, "out of memory")) &&
        socket_resolve(listen, &local, problem) &&
        (udp_listen(&self->socket, &local, buffer_bytes) ||
         error_fail(problem, "%s", strerror(errno)))) {
        self->receive_buffer_bytes = udp_receive_buffer_bytes(&self->socket);
        return self;
    }
    destroy(&self->acceptor.endpoint.base);
    return NULL;
}

server_transport enet_server_as_transport(enet_server *self)
{
    static const server_transport_ops ops = { sweep, flush, status };
    return (server_transport){ &self->acceptor.endpoint.base, &ops, self->socket.descriptor };
}
