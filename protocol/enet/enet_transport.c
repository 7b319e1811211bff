#include "protocol/enet/enet_transport.h"

#include "protocol/enet/enet_reordering.h"
#include "protocol/wire/wire.h"

#include <assert.h>

enum {
    /* ENet sends an unreliable payload reliably, in fragments, unless the MTU has this to spare. */
    ENET_OVERHEAD = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment),
    PACKET_BOOKKEEPING_BYTES = 192, /* about what ENet allocates to queue a packet */

    DATAGRAMS_PER_PASS = 256, /* ENet reads no more in one call */
    MAX_PASSES = 32,          /* so that a flood cannot hold the thread */
};

/* With this callback ENet fails the call that ran out of memory. By default it aborts. */
static void on_no_memory(void)
{
}

bool enet_transport_init(enet_transport *self, uint32_t peer_count, size_t max_message_bytes,
                         size_t max_waiting_bytes)
{
    self->peers = calloc(peer_count, sizeof *self->peers);
    if (!self->peers ||
        enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){ .no_memory = on_no_memory }))
        return false;
    self->host = enet_host_create(NULL, peer_count, WIRE_CHANNELS, 0, 0);
    if (!self->host) {
        enet_deinitialize();
        return false;
    }
    self->host->maximumPacketSize = max_message_bytes;
    enet_reordering_limit(self->host, max_waiting_bytes);
    return true;
}

void enet_transport_free(enet_transport *self)
{
    /* The host goes first, because its packets point at the peers. */
    if (self->host) {
        enet_host_destroy(self->host);
        enet_deinitialize();
    }
    free(self->peers);
}

bool enet_transport_resolve(const host_port *where, ENetAddress *resolved, error *problem)
{
    resolved->port = where->port;
    return enet_address_set_host(resolved, where->host) == 0 ||
           error_fail(problem, "unknown host '%s'", where->host);
}

/* Opening and closing. */

static transport_peer *start_peer(enet_transport *self, ENetPeer *native)
{
    transport_peer *peer = &self->peers[native->incomingPeerID];
    assert(peer->queued_bytes == 0);
    *peer = (transport_peer){ .via = &self->base, .address = NET_ADDRESS_V4(0, 0, 0, 0) };
    memcpy(peer->address.ip + NET_ADDRESS_V4_OFFSET, &native->address.host, 4);
    peer->address.port = native->address.port;
    native->data = self;

    uint32_t longer_ms = self->timeout_ms < UINT32_MAX / 2 ? 2 * self->timeout_ms : UINT32_MAX;
    enet_peer_timeout(native, ENET_PEER_TIMEOUT_LIMIT, longer_ms, longer_ms);
    return peer;
}

transport_peer *enet_transport_connect(enet_transport *self, const ENetAddress *server)
{
    ENetPeer *native = enet_host_connect(self->host, server, WIRE_CHANNELS, 0);
    self->unsent = true;
    return native ? start_peer(self, native) : NULL;
}

void enet_transport_close(transport_peer *peer, transport_close_mode mode)
{
    ENetPeer *native = enet_transport_peer(peer);
    assert(native->data);
    native->data = NULL;
    if (mode == TRANSPORT_FORGET)
        enet_peer_reset(native);
    else if (mode == TRANSPORT_ABORT)
        enet_peer_disconnect_now(native, 0);
    else if (native->state == ENET_PEER_STATE_CONNECTED)
        enet_peer_disconnect_later(native, 0);
}

/* Sending. */

static void on_packet_freed(ENetPacket *packet)
{
    transport_peer *peer = packet->userData;
    peer->queued_bytes -= packet->dataLength + PACKET_BOOKKEEPING_BYTES;
}

bool enet_transport_send(transport_peer *peer, const message *item)
{
    enet_transport *self = (enet_transport *)peer->via;
    ENetPeer *native = enet_transport_peer(peer);
    bool reliable = item->kind == MESSAGE_RELIABLE;
    assert(reliable || item->size <= peer->max_unreliable);
    if (native->state != ENET_PEER_STATE_CONNECTED)
        return true;
    ENetPacket *packet =
        enet_packet_create(item->data, item->size,
                           reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet)
        return false;
    if (reliable) {
        packet->userData = peer;
        packet->freeCallback = on_packet_freed;
        peer->queued_bytes += item->size + PACKET_BOOKKEEPING_BYTES;
    }

    /* The throttle drops unreliable packets whenever the round trip rises. Budgets are our job. */
    native->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;

    /* ENet has one size limit for both directions, and ours is meant for what it receives. */
    size_t limit = self->host->maximumPacketSize;
    self->host->maximumPacketSize = item->size;
    bool queued = enet_peer_send(native, reliable ? WIRE_CHANNEL_RELIABLE : WIRE_CHANNEL_UNRELIABLE,
                                 packet) == 0;
    self->host->maximumPacketSize = limit;
    if (!queued)
        enet_packet_destroy(packet);
    self->unsent |= queued;
    return queued;
}

/* A socket error ends it silently, and the next poll sends the rest. */
void enet_transport_flush(transport *base)
{
    enet_transport *self = (enet_transport *)base;
    if (self->unsent)
        enet_host_flush(self->host);
    self->unsent = false;
}

/* Receiving. */

static void report_connect(enet_transport *self, ENetPeer *native)
{
    transport_peer *peer =
        native->data ? &self->peers[native->incomingPeerID] : start_peer(self, native);

    /* Before ENet 1.3.18 the other end picks the MTU, up to 4,096. */
    if (native->mtu > WIRE_MAX_ENCRYPTED_PACKET + ENET_OVERHEAD)
        native->mtu = WIRE_MAX_ENCRYPTED_PACKET + ENET_OVERHEAD;
    peer->max_unreliable = native->mtu - ENET_OVERHEAD;
    enet_peer_ping_interval(native, ENET_TRANSPORT_PING_MS);
    self->base.listener.opened(self->base.listener.context, peer);
}

static void report_packet(const transport_listener *listener, transport_peer *peer,
                          const ENetEvent *event)
{
    bool reliable = event->channelID == WIRE_CHANNEL_RELIABLE;
    const char *violation = NULL;
    if (!(event->packet->flags &
          (reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED)))
        violation = "a packet came on the wrong channel";
    else if (event->peer->channelCount < WIRE_CHANNELS)
        violation = "a connection needs 2 channels";

    if (!violation)
        listener->received(listener->context, peer,
                           &(message){ reliable ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE,
                                       .data = event->packet->data,
                                       .size = event->packet->dataLength });
    else if (listener->violated)
        listener->violated(listener->context, peer, violation);
}

static void report_event(enet_transport *self, const ENetEvent *event)
{
    const transport_listener *listener = &self->base.listener;
    transport_peer *peer = &self->peers[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        report_connect(self, event->peer);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (event->peer->data)
            report_packet(listener, peer, event);
        enet_packet_destroy(event->packet);
    } else if (event->peer->data) {
        event->peer->data = NULL;
        listener->closed(listener->context, peer);
    }
}

/* One call of enet_host_service, which walks every peer, and then all the events that it queued.
 * Returns whether ENet stopped before the socket was empty. */
static bool service_once(enet_transport *self)
{
    /* Postpones for ever ENet's other throttle, which obeys a bandwidth that a peer declares. */
    ENetHost *host = self->host;
    host->bandwidthThrottleEpoch = enet_time_get();
    host->totalReceivedPackets = 0;

    /* Given an event, ENet returns at each connect. Without one it would read on, but drop what
     * the new peer has sent since, which costs every offer half a second. */
    ENetEvent event;
    int result = enet_host_service(host, &event, 0);
    bool stopped_early = result < 0 || host->totalReceivedPackets >= DATAGRAMS_PER_PASS ||
                         (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE);
    self->datagrams += host->totalReceivedPackets;
    self->socket_errors += result < 0;

    for (bool pending = result > 0; pending || enet_host_check_events(host, &event) > 0;
         pending = false)
        report_event(self, &event);
    return stopped_early;
}

bool enet_transport_poll(transport *base)
{
    enet_transport *self = (enet_transport *)base;
    self->unsent = false;
    bool unfinished = true;
    for (int pass = 0; pass < MAX_PASSES && unfinished; pass++)
        unfinished = service_once(self);
    return unfinished;
}
