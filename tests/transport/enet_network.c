#include "tests/transport/enet_network.h"

#include "common/base/random.h"
#include "protocol/enet/enet_incoming.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>

#define SERVER_ADDRESS NET_ADDRESS_V4(192, 0, 2, 1)

enum { TIMEOUT_MS = 10000 };

enet_network network;

static void carry(simulated_link *link, uint16_t port, const uint8_t *bytes, size_t size)
{
    network.largest_datagram = size > network.largest_datagram ? size : network.largest_datagram;
    if (!link_send(link,
                   &(message){ MESSAGE_UNRELIABLE, port, network.now_ms * 1000, bytes, size }))
        abort();
}

static void send_up(void *context, const net_path *path, const uint8_t *bytes, size_t size)
{
    (void)path;
    network.bytes_up += size;
    if (!network.loses || !network.loses(bytes, size))
        carry(network.up, ((network_client *)context)->address.port, bytes, size);
}

static void send_down(void *context, const net_path *path, const uint8_t *bytes, size_t size)
{
    (void)context;
    network.bytes_down += size;
    if (path->remote.port < network.client_count)
        carry(network.down, path->remote.port, bytes, size);
}

static transport_peer *connect_to_server(transport *base)
{
    return enet_endpoint_connect((enet_endpoint *)base, &SERVER_ADDRESS,
                                 random_next(&network.random));
}

static void flush(transport *base)
{
    enet_endpoint_flush((enet_endpoint *)base);
}

static bool poll_timers(transport *base)
{
    enet_endpoint_run_timers((enet_endpoint *)base);
    flush(base);
    return false;
}

static void keep(transport *base)
{
    (void)base;
}

static enet_endpoint describe(uint32_t capacity, datagram_handler *transmit)
{
    static const transport_ops ops = { connect_to_server,   enet_endpoint_send,
                                       enet_endpoint_close, flush,
                                       poll_timers,         keep };
    return (enet_endpoint){ .base.ops = &ops,
                            .capacity = capacity,
                            .timeout_ms = TIMEOUT_MS,
                            .max_message_bytes = WIRE_MAX_FROM_SERVER,
                            .max_early_bytes = 2 * WIRE_MAX_FROM_SERVER,
                            .transmit = transmit,
                            .now_ms = network.now_ms };
}

void network_start(link_conditions each_way, uint32_t capacity)
{
    network.now_ms = 60000; /* the 16 bits of time on the wire soon wrap */
    network.up = link_create(&each_way, 1);
    network.down = link_create(&each_way, 2);
    network.server = (enet_acceptor){ describe(capacity, send_down), .handshake_timeout_ms = 5000 };
    cr_assert(network.up && network.down && enet_acceptor_init(&network.server));
}

void network_stop(void)
{
    for (uint32_t i = 0; i < network.client_count; i++) {
        enet_endpoint_free(&network.clients[i]->endpoint);
        free(network.clients[i]);
    }
    enet_acceptor_free(&network.server);
    link_destroy(network.up);
    link_destroy(network.down);
}

transport *network_add_client(net_address address)
{
    network_client *added = malloc(sizeof *added);
    cr_assert(added && network.client_count < NETWORK_MAX_CLIENTS);
    address.port = (uint16_t)network.client_count;
    *added = (network_client){ describe(2, send_up), address };
    cr_assert(enet_endpoint_init(&added->endpoint));
    network.clients[network.client_count++] = added;
    return &added->endpoint.base;
}

void network_step(void)
{
    network.server.endpoint.now_ms = ++network.now_ms;
    for (uint32_t i = 0; i < network.client_count; i++)
        network.clients[i]->endpoint.now_ms = network.now_ms;

    for (message item; link_receive(network.up, network.now_ms * 1000, &item);)
        enet_acceptor_receive(
            &network.server,
            &(net_path){ SERVER_ADDRESS, network.clients[item.connection]->address }, item.data,
            item.size);
    poll_timers(&network.server.endpoint.base);
    for (message item; link_receive(network.down, network.now_ms * 1000, &item);)
        enet_client_receive(network.clients[item.connection],
                            &(net_path){ .remote = SERVER_ADDRESS }, item.data, item.size);
    for (uint32_t i = 0; i < network.client_count; i++)
        poll_timers(&network.clients[i]->endpoint.base);
}
