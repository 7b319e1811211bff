#define _GNU_SOURCE
#include "server/net/enet_fast_path.h"

#include "common/base/prefetch.h"
#include "protocol/wire/wire.h"

#include <assert.h>
#include <string.h>
#include <sys/socket.h>

enum { BATCH = 32 }; /* more would save little, and fall out of the cache */

/* A datagram that needs no acknowledgement has no time in its header. */
typedef struct header {
    uint16_t recipient;
    ENetProtocolSendUnsequenced command;
} header;

_Static_assert(sizeof(header) == 10, "it is sent as it is in memory");

typedef struct datagram {
    ENetPeer *peer;
    struct sockaddr_in to;
    struct iovec whole;
    uint8_t bytes[sizeof(header) + WIRE_MAX_ENCRYPTED_PACKET];
} datagram;

struct fast_path {
    ENetSocket socket;
    uint32_t count;
    struct mmsghdr headers[BATCH];
    datagram waiting[BATCH];
};

fast_path *fast_path_create(ENetSocket socket)
{
    fast_path *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->socket = socket;
    for (size_t i = 0; i < BATCH; i++) {
        datagram *each = &self->waiting[i];
        each->to.sin_family = AF_INET;
        each->whole.iov_base = each->bytes;
        self->headers[i].msg_hdr = (struct msghdr){ .msg_name = &each->to,
                                                    .msg_namelen = sizeof each->to,
                                                    .msg_iov = &each->whole,
                                                    .msg_iovlen = 1 };
    }
    return self;
}

static header header_for(uint16_t peer_id, uint8_t session_id, uint16_t group, size_t payload_size)
{
    return (header){
        .recipient = htons((uint16_t)(peer_id | session_id << ENET_PROTOCOL_HEADER_SESSION_SHIFT)),
        .command = { .header = { ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED |
                                     ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
                                 WIRE_CHANNEL_UNRELIABLE, 0 },
                     .unsequencedGroup = htons(group),
                     .dataLength = htons((uint16_t)payload_size) },
    };
}

void fast_path_send(fast_path *self, ENetPeer *peer, const message *item)
{
    assert(item->size <= WIRE_MAX_ENCRYPTED_PACKET);
    datagram *next = &self->waiting[self->count++];
    next->peer = peer;
    next->whole.iov_len = sizeof(header) + item->size;
    memcpy(next->bytes + sizeof(header), item->data, item->size);
    prefetch(peer, offsetof(ENetPeer, unsequencedWindow)); /* for the flush */
    if (self->count == BATCH)
        fast_path_flush(self);
}

static void address_datagram(datagram *self)
{
    ENetPeer *peer = self->peer;
    header start = header_for(peer->outgoingPeerID, peer->outgoingSessionID,
                              ++peer->outgoingUnsequencedGroup, self->whole.iov_len - sizeof start);
    memcpy(self->bytes, &start, sizeof start);
    self->to.sin_addr.s_addr = peer->address.host;
    self->to.sin_port = htons(peer->address.port);
}

void fast_path_flush(fast_path *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        address_datagram(&self->waiting[i]);

    /* A datagram that the system refuses is lost, and does not hold up those after it. */
    for (uint32_t done = 0; done < self->count;) {
        int sent = sendmmsg(self->socket, self->headers + done, self->count - done, 0);
        done += sent > 0 ? (uint32_t)sent : 1;
    }
    self->count = 0;
}

ENetPeer *fast_path_read(const ENetHost *host, message *item)
{
    header start;
    if (host->receivedDataLength < sizeof start)
        return NULL;
    memcpy(&start, host->receivedData, sizeof start);
    *item = (message){ MESSAGE_UNRELIABLE, .data = host->receivedData + sizeof start,
                       .size = host->receivedDataLength - sizeof start };
    uint16_t id = ntohs(start.recipient) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    uint16_t group = ntohs(start.command.unsequencedGroup);
    if (id >= host->peerCount)
        return NULL;

    ENetPeer *peer = &host->peers[id];
    header expected = header_for(id, peer->incomingSessionID, group, item->size);
    bool is_from_peer = peer->state == ENET_PEER_STATE_CONNECTED &&
                        peer->address.host == host->receivedAddress.host &&
                        peer->address.port == host->receivedAddress.port;
    /* ENet must see the first number of each window, or it would drop later messages. */
    bool is_in_window =
        group - group % ENET_PEER_UNSEQUENCED_WINDOW_SIZE == peer->incomingUnsequencedGroup;
    return is_from_peer && is_in_window && memcmp(&start, &expected, sizeof start) == 0 ? peer
                                                                                        : NULL;
}
