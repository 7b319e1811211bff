/* The native client: the functions of <tickwire/client.h> that need ENet. */
#include "client_lib/connection/poll.h"
#include "protocol/enet/enet_transport.h"
#include "protocol/secure/cipher.h"
#include "protocol/wire/wire.h"

typedef struct enet_client {
    enet_transport enet;
    ENetAddress server;
} enet_client;

static transport_peer *connect_to_server(transport *base)
{
    enet_client *self = (enet_client *)base;
    return enet_transport_connect(&self->enet, &self->server);
}

/* A socket that only gives errors has nothing to read, and the program may sleep. */
static bool poll_socket(transport *base)
{
    const enet_transport *self = (enet_transport *)base;
    uint64_t before = self->datagrams;
    return enet_transport_poll(base) && self->datagrams > before;
}

static void destroy(transport *base)
{
    enet_transport_free((enet_transport *)base);
    free(base);
}

static const transport_ops ops = { connect_to_server,    enet_transport_send, enet_transport_close,
                                   enet_transport_flush, poll_socket,         destroy };

static bool open_enet(void *context, const connection_options *options, transport **opened,
                      error *problem)
{
    (void)context;
    enet_client *self = malloc(sizeof *self);
    if (!self)
        return error_fail(problem, "out of memory");
    self->enet = (enet_transport){ .base.ops = &ops, .timeout_ms = options->timeout_ms };
    if (!enet_transport_init(&self->enet, 2, WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES,
                             2 * WIRE_MAX_FROM_SERVER)) {
        destroy(&self->enet.base);
        return error_fail(problem, "cannot open a socket: out of descriptors or memory");
    }
    self->enet.host->duplicatePeers = 0; /* or a stranger could connect, and take the spare peer */
    *opened = &self->enet.base;
    return enet_transport_resolve(&options->server, &self->server, problem) ||
           error_with_cause(problem, TW_CAUSE_UNREACHABLE);
}

tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size)
{
    return client_connect(options, size, open_enet, NULL);
}

int64_t tw_client_socket(const tw_client *client)
{
    const enet_transport *self = client ? (enet_transport *)client_transport(client) : NULL;
    return self ? (int64_t)self->host->socket : -1;
}
