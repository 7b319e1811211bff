#include "server/net/enet_server.h"

#include "common/cli/clock.h"
#include "protocol/enet/enet_reordering.h"
#include "protocol/wire/wire.h"

#include <asm/socket.h>
#include <errno.h>
#include <linux/filter.h>
#include <sys/socket.h>

enum {
    /* ENet allocates what a message's first fragment claims, and ignores a larger message than
     * this. It is above the protocol's limit, so that a client just past that limit can be told. */
    MAX_MESSAGE_BYTES = 2 * WIRE_MAX_FROM_CLIENT,
    MAX_WAITING_BYTES = 64 * 1024,

    DRAIN_TIMEOUT_US = 2000000,
    QUIET_PING_MS = 400,
};

typedef struct peer_timer {
    uint64_t deadline_us; /* while it is connecting or draining */
    bool connecting;
    uint32_t connect_id; /* ENet's, which tells one connection attempt from the next */
} peer_timer;

/* Sending and closing. */

/* While ENet has reliable messages for the peer, an unreliable one goes with them: it may then
 * share their datagram, and does not overtake them. */
static bool send_message(transport_peer *peer, const message *item)
{
    if (item->kind == MESSAGE_RELIABLE || peer->queued_bytes)
        return enet_transport_send(peer, item);
    fast_path_send(((enet_server *)peer->via)->fast, enet_transport_peer(peer), item);
    return true;
}

static void flush_unreliable(transport *base)
{
    fast_path_flush(((enet_server *)base)->fast);
}

static void flush(transport *base)
{
    flush_unreliable(base);
    enet_transport_flush(base);
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    enet_server *self = (enet_server *)peer->via;
    fast_path_flush(self->fast);
    self->timers[peer - self->enet.peers].deadline_us = clock_now_us() + DRAIN_TIMEOUT_US;
    enet_transport_close(peer, mode);
    self->enet.unsent |= mode == TRANSPORT_DRAIN;
}

/* Receiving. */

/* ENet's callback has no context, and one thread polls one server at a time. */
static _Thread_local enet_server *polling;

/* Sees each datagram before ENet does, and returns true if ENet should skip it. */
static int intercept(ENetHost *host, ENetEvent *event)
{
    message item;
    ENetPeer *native = fast_path_read(host, &item);
    if (!native || !native->data) {
        bool is_exempt = host->receivedAddress.host == htonl(INADDR_LOOPBACK);
        host->duplicatePeers = is_exempt ? host->peerCount : polling->max_peers_per_address;
        return enet_reordering_intercept(host, event);
    }
    const transport_listener *listener = &polling->enet.base.listener;
    if (!listener->received_early ||
        !listener->received_early(listener->context, &polling->enet.peers[native - host->peers],
                                  &item))
        return false;
    native->incomingDataTotal += (uint32_t)host->receivedDataLength;
    return true;
}

static bool poll_socket(transport *base)
{
    polling = (enet_server *)base;
    fast_path_flush(polling->fast);
    return enet_transport_poll(base);
}

/* Sweeping. */

static void sweep_open(transport_peer *peer, ENetPeer *native)
{
    peer->received_bytes += native->incomingDataTotal;
    native->incomingDataTotal = 0;
    peer->last_ack = native->lastReceiveTime;
    enet_peer_ping_interval(native, peer->quiet ? QUIET_PING_MS : ENET_TRANSPORT_PING_MS);
}

static void sweep(transport *base, uint64_t now_us)
{
    enet_server *self = (enet_server *)base;
    for (size_t i = 0; i < self->enet.host->peerCount; i++) {
        ENetPeer *native = &self->enet.host->peers[i];
        peer_timer *timer = &self->timers[i];
        bool connecting = native->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
        if (native->data) {
            sweep_open(&self->enet.peers[i], native);
        } else if (connecting && (!timer->connecting || timer->connect_id != native->connectID)) {
            /* ENet has no event for a connect that is never completed, and waits for 30 s. */
            timer->connect_id = native->connectID;
            timer->deadline_us = now_us + (uint64_t)self->handshake_timeout_ms * 1000;
        } else if (native->state == ENET_PEER_STATE_DISCONNECTING ||
                   (native->state != ENET_PEER_STATE_DISCONNECTED &&
                    now_us >= timer->deadline_us)) {
            /* Silently: a disconnect that a slow client read with its goodbye would discard that.
             */
            enet_peer_reset(native);
        }
        timer->connecting = native->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    }
}

static transport_status status(const transport *base)
{
    const enet_transport *enet = (const enet_transport *)base;
    return (transport_status){ .peers = (uint32_t)enet->host->connectedPeers,
                               .unsent = enet->unsent,
                               .reads = enet->datagrams,
                               .socket_errors = enet->socket_errors };
}

/* Opening. */

static void destroy(transport *base)
{
    enet_server *self = (enet_server *)base;
    enet_transport_free(&self->enet);
    free(self->timers);
    free(self->fast);
    free(self);
}

static const transport_ops ops = { NULL, send_message, close_peer, flush, poll_socket, destroy };

static uint32_t enlarge_buffers(ENetSocket socket, int bytes)
{
    enet_socket_set_option(socket, ENET_SOCKOPT_RCVBUF, bytes);
    enet_socket_set_option(socket, ENET_SOCKOPT_SNDBUF, bytes);
    int granted = 0;
    getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &granted, &(socklen_t){ sizeof granted });
    return (uint32_t)granted / 2; /* Linux doubles the figure, for its own bookkeeping */
}

/* ENet stops reading at an empty datagram or one too large for it, so a trickle of those would
 * leave every batch short. The kernel drops them for us. */
static bool filter_sizes(ENetSocket socket)
{
    enum { UDP_HEADER = 8 };
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER + ENET_PROTOCOL_MAXIMUM_MTU, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX), /* keep */
        BPF_STMT(BPF_RET | BPF_K, 0),          /* drop */
    };
    struct sock_fprog filter = { COUNT_OF(steps), steps };
    return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) == 0;
}

static bool bind_socket(enet_server *self, const host_port *listen, uint32_t peer_count,
                        error *problem)
{
    ENetAddress local;
    if (!enet_transport_resolve(listen, &local, problem))
        return false;
    if (!enet_transport_init(&self->enet, peer_count, MAX_MESSAGE_BYTES, MAX_WAITING_BYTES) ||
        !filter_sizes(self->enet.host->socket) ||
        enet_socket_bind(self->enet.host->socket, &local) != 0 ||
        enet_socket_get_address(self->enet.host->socket, &local) != 0)
        return error_fail(problem, "%s", strerror(errno));
    self->port = local.port;
    self->enet.host->intercept = intercept;
    self->timers = calloc(peer_count, sizeof *self->timers);
    self->fast = fast_path_create(self->enet.host->socket);
    return (self->timers && self->fast) || error_fail(problem, "out of memory");
}

enet_server *enet_server_open(const host_port *listen, const connections_config *limits,
                              int buffer_bytes, error *problem)
{
    enet_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    /* Telling a client that its address is over the limit takes a peer too. Past twice the limit,
     * ENet ignores the connect. */
    uint32_t peer_count = limits->max_clients + CONNECTION_SPARES;
    *self = (enet_server){
        .enet = { .base.ops = &ops, .timeout_ms = limits->idle_timeout_ms },
        .handshake_timeout_ms = limits->handshake_timeout_ms,
        .max_peers_per_address = limits->max_per_address ? 2 * limits->max_per_address : peer_count,
    };
    if (!bind_socket(self, listen, peer_count, problem)) {
        destroy(&self->enet.base);
        return NULL;
    }
    self->receive_buffer_bytes = enlarge_buffers(self->enet.host->socket, buffer_bytes);
    return self;
}

server_transport enet_server_as_transport(enet_server *self)
{
    static const server_transport_ops server_ops = { sweep, flush_unreliable, status };
    return (server_transport){ &self->enet.base, &server_ops, self->enet.host->socket };
}
