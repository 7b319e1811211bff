/* The native client: the functions of <tickwire/client.h> that need a socket. */
#include "client_lib/connection/poll.h"
#include "protocol/enet/enet_incoming.h"
#include "protocol/secure/cipher.h"
#include "protocol/udp/socket_address.h"
#include "protocol/wire/wire.h"

#include <sodium.h>
#include <time.h>

enum {
    LINKS = 2,                 /* the active connection, and one that may replace it */
    MAX_READS_PER_POLL = 8192, /* so that a flood cannot hold the thread */
    BUFFER_BYTES = 256 * 1024,
};

/* The socket is not connected, so it still works when the device moves to another network. */
typedef struct enet_client {
    enet_endpoint endpoint;
    int socket;
    net_address server;
} enet_client;

/* Resends follow real time, whatever clock the program polls by. */
static void update_time(enet_endpoint *endpoint)
{
#ifdef _WIN32
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    endpoint->now_ms = (uint64_t)((double)count.QuadPart * 1000 / (double)per_second.QuadPart);
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    endpoint->now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
#endif
}

static void transmit(void *context, const net_path *path, const uint8_t *bytes, size_t size)
{
    const enet_client *self = context;
    socket_address to = socket_address_of(&path->remote, socket_family(&path->remote));
    socket_send_to(self->socket, &to.any, bytes, size);
}

static transport_peer *connect_to_server(transport *base)
{
    enet_client *self = (enet_client *)base;
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    update_time(&self->endpoint);
    return enet_endpoint_connect(&self->endpoint, &self->server, random);
}

static void flush(transport *base)
{
    update_time((enet_endpoint *)base);
    enet_endpoint_flush((enet_endpoint *)base);
}

/* False if there was nothing to read. */
static bool receive_one(enet_client *self)
{
    uint8_t bytes[DATAGRAM_MAX_RECEIVED + 1];
    socket_address from = { 0 };
    int size = socket_receive_from(self->socket, &from, bytes, sizeof bytes);
    if (size > 0 && size <= DATAGRAM_MAX_RECEIVED)
        enet_client_receive(self, &(net_path){ .remote = socket_address_read(&from.any) }, bytes,
                            (size_t)size);
    return size >= 0;
}

static bool poll_socket(transport *base)
{
    enet_client *self = (enet_client *)base;
    update_time(&self->endpoint);
    uint32_t reads = 0;
    while (reads < MAX_READS_PER_POLL && receive_one(self))
        reads++;
    enet_endpoint_run_timers(&self->endpoint);
    enet_endpoint_flush(&self->endpoint);
    return reads == MAX_READS_PER_POLL;
}

static void destroy(transport *base)
{
    enet_client *self = (enet_client *)base;
    enet_endpoint_free(&self->endpoint);
    if (self->socket >= 0)
        socket_close(self->socket);
    sockets_stop();
    free(self);
}

/* It keeps a socket that is of the right family. */
static bool open_socket(enet_client *self, const host_port *server, error *problem)
{
    int family = socket_family(&self->server);
    if (!socket_resolve(server, &self->server, problem))
        return error_with_cause(problem, TW_CAUSE_UNREACHABLE);
    if (self->socket >= 0 && socket_family(&self->server) == family)
        return true;
    int opened = socket_open(socket_family(&self->server), SOCK_DGRAM);
    if (opened < 0)
        return socket_fail(problem, "open a socket");
    if (self->socket >= 0)
        socket_close(self->socket);
    self->socket = opened;
    socket_set_receive_buffer(self->socket, BUFFER_BYTES);
    return true;
}

static bool follow_redirect(transport *base, const char *address, error *problem)
{
    host_port server;
    return address_parse(address, ADDRESS_DEFAULT_PORT, &server, problem) &&
           open_socket((enet_client *)base, &server, problem);
}

static bool open_enet(void *context, const connection_options *options, transport **opened,
                      error *problem)
{
    static const transport_ops ops = { connect_to_server,   enet_endpoint_send,
                                       enet_endpoint_close, flush,
                                       poll_socket,         destroy };
    (void)context;
    enet_client *self = allocate_or_fail(sizeof *self, problem);
    if (!self || !sockets_start(problem)) {
        free(self);
        return false;
    }
    *self = (enet_client){ { .base = { &ops, .redirect = follow_redirect },
                             .capacity = LINKS,
                             .timeout_ms = options->timeout_ms,
                             .max_message_bytes = WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES,
                             .max_early_bytes = 2 * WIRE_MAX_FROM_SERVER,
                             .transmit = transmit },
                           .socket = -1 };
    if (!enet_endpoint_init(&self->endpoint)) {
        destroy(&self->endpoint.base);
        return error_fail(problem, "out of memory");
    }
    *opened = &self->endpoint.base;
    return open_socket(self, &options->server, problem);
}

tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size)
{
    return client_connect(options, size, open_enet, NULL);
}

int64_t tw_client_socket(const tw_client *client)
{
    const enet_client *self = client ? (enet_client *)client_transport(client) : NULL;
    return self ? self->socket : -1;
}
