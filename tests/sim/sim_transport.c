#include "tests/sim/sim_transport.h"

typedef struct sim_peer {
    transport_peer base;
    uint32_t attempt;
    bool closed;
} sim_peer;

typedef struct sim_transport {
    transport base;
    sim_network network;
    transport_peer model;    /* what each new peer starts as */
    ARRAY(sim_peer *) peers; /* by attempt, from 1 */
} sim_transport;

static void emit(const sim_peer *peer, message item)
{
    const sim_network *network = &((sim_transport *)peer->base.via)->network;
    item.connection = peer->attempt;
    network->send(network->context, &item);
}

/* Both connects and accepts. */
static transport_peer *open_peer(transport *base)
{
    sim_transport *self = (sim_transport *)base;
    sim_peer *peer = malloc(sizeof *peer);
    if (!peer || !array_push(&self->peers, peer))
        abort();
    *peer = (sim_peer){ self->model, .attempt = self->peers.count };
    emit(peer, (message){ .kind = MESSAGE_OPEN });
    return &peer->base;
}

static bool send_message(transport_peer *peer, const message *item)
{
    if (((sim_peer *)peer)->closed ||
        (item->kind == MESSAGE_UNRELIABLE && item->size > peer->max_unreliable))
        abort();
    emit((sim_peer *)peer, *item);
    return true;
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    ((sim_peer *)peer)->closed = true;
    if (mode != TRANSPORT_FORGET)
        emit((sim_peer *)peer, (message){ .kind = MESSAGE_CLOSE });
}

static void report(const transport_listener *listener, sim_peer *peer, message item)
{
    item.connection = 0;
    item.time_us = 0;
    peer->base.received_bytes += item.size;
    if (item.kind == MESSAGE_OPEN) {
        listener->opened(listener->context, &peer->base);
    } else if (item.kind == MESSAGE_CLOSE) {
        peer->closed = true;
        listener->closed(listener->context, &peer->base);
    } else {
        listener->received(listener->context, &peer->base, &item);
    }
}

static bool poll_network(transport *base)
{
    sim_transport *self = (sim_transport *)base;
    for (message item; self->network.receive(self->network.context, &item);) {
        if (item.kind == MESSAGE_OPEN && item.connection > self->peers.count)
            open_peer(base);
        if (item.connection <= self->peers.count && !self->peers.items[item.connection - 1]->closed)
            report(&base->listener, self->peers.items[item.connection - 1], item);
    }
    return false;
}

static void flush(transport *base)
{
    (void)base;
}

static void destroy(transport *base)
{
    sim_transport *self = (sim_transport *)base;
    for (uint32_t i = 0; i < self->peers.count; i++)
        free(self->peers.items[i]);
    array_free(&self->peers);
    free(self);
}

transport *sim_transport_create(sim_network network, net_address address, uint32_t max_unreliable)
{
    static const transport_ops ops = { open_peer, send_message, close_peer,
                                       flush,     poll_network, destroy };
    sim_transport *self = malloc(sizeof *self);
    if (!self)
        abort();
    *self = (sim_transport){ .base.ops = &ops,
                             .network = network,
                             .model = { &self->base, .address = address,
                                        .max_unreliable = max_unreliable } };
    return &self->base;
}
