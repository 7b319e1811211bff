#include "protocol/carrier/carrier.h"

#include "protocol/wire/wire.h"

enum {
    /* ENet sends an unreliable payload reliably, in fragments, unless the MTU has this to spare. */
    ENET_OVERHEAD = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment),
    MAX_MTU = WIRE_MAX_PACKET + CIPHER_MAX_OVERHEAD + ENET_OVERHEAD,

    DATAGRAMS_PER_PASS = 256, /* ENet reads no more in one call */
    MAX_PASSES = 32,          /* so that a flood cannot hold the thread */
};

static void carry_on(void)
{
}

bool carrier_start(void)
{
    return enet_initialize_with_callbacks(ENET_VERSION,
                                          &(ENetCallbacks){ .no_memory = carry_on }) == 0;
}

bool carrier_resolve(const host_port *where, ENetAddress *resolved, error *problem)
{
    resolved->port = where->port;
    if (enet_address_set_host(resolved, where->host) != 0)
        return error_fail(problem, "unknown host '%s'", where->host);
    return true;
}

void carrier_tune(ENetPeer *peer)
{
    /* Before 1.3.18 the other end picks the MTU, up to 4,096. */
    if (peer->mtu > MAX_MTU)
        peer->mtu = MAX_MTU;
    enet_peer_ping_interval(peer, CARRIER_PING_INTERVAL_MS);
}

void carrier_outwait(ENetPeer *peer, uint32_t timeout_ms)
{
    uint32_t longer_ms = timeout_ms < UINT32_MAX / 2 ? 2 * timeout_ms : UINT32_MAX;
    enet_peer_timeout(peer, ENET_PEER_TIMEOUT_LIMIT, longer_ms, longer_ms);
}

uint32_t carrier_max_unreliable(const ENetPeer *peer)
{
    return peer->mtu - ENET_OVERHEAD - CIPHER_MAX_OVERHEAD;
}

ENetPacket *carrier_send(ENetPeer *peer, cipher *keys, const message *item)
{
    bool reliable = item->kind == MESSAGE_RELIABLE;
    size_t size = item->size + (keys ? cipher_overhead(item->kind) : 0);
    /* Before sealing, which uses up a number that the other end would wait for. */
    if (reliable ? size > peer->host->maximumPacketSize : item->size > carrier_max_unreliable(peer))
        return NULL;
    ENetPacket *packet =
        enet_packet_create(keys ? NULL : item->data, size,
                           reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet)
        return NULL;
    if (keys)
        cipher_encrypt(keys, item, packet->data);

    /* The throttle drops unreliable packets whenever the round trip rises. Budgets are our job. */
    peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;

    if (enet_peer_send(peer, reliable ? WIRE_CHANNEL_RELIABLE : WIRE_CHANNEL_UNRELIABLE, packet)) {
        enet_packet_destroy(packet);
        return NULL;
    }
    return packet;
}

bool carrier_read(const ENetEvent *event, message *item)
{
    bool reliable = event->channelID == WIRE_CHANNEL_RELIABLE;
    item->kind = reliable ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE;
    item->data = event->packet->data;
    item->size = event->packet->dataLength;
    return event->packet->flags &
           (reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
}

/* One call of enet_host_service, which walks every peer, and then all the events that it queued.
 * Returns whether ENet stopped before the socket was empty. */
static bool service_once(ENetHost *host, carrier_handler *handle, void *context,
                         carrier_round *round)
{
    /* Puts off for ever the other throttle, which obeys a bandwidth that a peer declares. */
    host->bandwidthThrottleEpoch = enet_time_get();
    host->totalReceivedPackets = 0;

    /* Given an event, ENet returns at each connect. Without one it would read on, but drop what
     * the new peer has sent since, which costs every offer half a second. */
    ENetEvent event;
    int result = enet_host_service(host, &event, 0);
    bool stopped_early = result < 0 || host->totalReceivedPackets >= DATAGRAMS_PER_PASS ||
                         (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE);
    round->datagrams += host->totalReceivedPackets;
    round->socket_errors += result < 0;

    for (bool pending = result > 0; pending || enet_host_check_events(host, &event) > 0;) {
        handle(context, &event);
        if (event.type == ENET_EVENT_TYPE_RECEIVE)
            enet_packet_destroy(event.packet);
        pending = false;
    }
    return stopped_early;
}

carrier_round carrier_service(ENetHost *host, carrier_handler *handle, void *context)
{
    carrier_round round = { .unfinished = true };
    for (int pass = 0; pass < MAX_PASSES && round.unfinished; pass++)
        round.unfinished = service_once(host, handle, context, &round);
    return round;
}
