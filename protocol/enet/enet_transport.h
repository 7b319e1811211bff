/* The ENet transport, as far as both ends share it. This is the only part of `protocol` that uses a
 * socket. client_lib/enet and server/net each extend it into a whole transport. */
#ifndef PROTOCOL_ENET_ENET_TRANSPORT_H
#define PROTOCOL_ENET_ENET_TRANSPORT_H

#include "common/base/address.h"
#include "protocol/transport/transport.h"

#include <enet/enet.h>

/* Pings keep ENet's round trip, and so its resend timer, up to date. Each costs a datagram. */
enum { ENET_TRANSPORT_PING_MS = 5000 };

typedef struct enet_transport {
    transport base;
    uint32_t timeout_ms; /* the caller's; ENet's own, which varies, is set to twice this */

    ENetHost *host;
    transport_peer
        *peers;         /* by ENet's index. An ENetPeer's `data` is set while its peer is valid */
    bool unsent;        /* ENet has been given packets since the last flush */
    uint64_t datagrams; /* received */
    uint64_t socket_errors; /* none is fatal */
} enet_transport;

/* Opens a socket that is not bound yet. ENet ignores a message of more than `max_message_bytes`,
 * and holds up to `max_waiting_bytes` for a peer out of order. On failure errno has the cause. Call
 * enet_transport_free in either case. */
bool enet_transport_init(enet_transport *self, uint32_t peer_count, size_t max_message_bytes,
                         size_t max_waiting_bytes);
void enet_transport_free(enet_transport *self);

/* May block, to look up a name. */
bool enet_transport_resolve(const host_port *where, ENetAddress *resolved, error *problem);

/* As in transport_ops. */
transport_peer *enet_transport_connect(enet_transport *self, const ENetAddress *server);
bool enet_transport_send(transport_peer *peer, const message *item);
void enet_transport_close(transport_peer *peer, transport_close_mode mode);
void enet_transport_flush(transport *base);
bool enet_transport_poll(transport *base);

static inline ENetPeer *enet_transport_peer(const transport_peer *peer)
{
    const enet_transport *self = (const enet_transport *)peer->via;
    return &self->host->peers[peer - self->peers];
}

#endif
