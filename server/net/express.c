#define _GNU_SOURCE
#include "server/net/express.h"

#include "protocol/wire/wire.h"

#include <string.h>
#include <sys/socket.h>

enum { BATCH = 32 }; /* more would save little, and fall out of the cache */

/* A datagram that needs no acknowledgement has no time in its header. */
typedef struct header {
    uint16_t recipient;
    ENetProtocolSendUnsequenced command;
} header;

_Static_assert(sizeof(header) == 10, "it travels as it lies in memory");

typedef struct datagram {
    struct sockaddr_in to;
    struct iovec whole;
    uint8_t bytes[sizeof(header) + CIPHER_MAX_OVERHEAD + WIRE_MAX_PACKET];
} datagram;

struct express {
    ENetSocket socket;
    uint32_t count;
    struct mmsghdr headers[BATCH];
    datagram waiting[BATCH];
};

express *express_create(ENetSocket socket)
{
    express *self = calloc(1, sizeof *self);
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

void express_add(express *self, ENetPeer *peer, cipher *keys, const message *item)
{
    if (item->size > carrier_max_unreliable(peer))
        return;
    datagram *next = &self->waiting[self->count++];
    size_t sealed_size = item->size + cipher_overhead(item->kind);
    header lead = header_for(peer->outgoingPeerID, peer->outgoingSessionID,
                             ++peer->outgoingUnsequencedGroup, sealed_size);
    memcpy(next->bytes, &lead, sizeof lead);
    cipher_encrypt(keys, item, next->bytes + sizeof lead);
    next->whole.iov_len = sizeof lead + sealed_size;
    next->to.sin_addr.s_addr = peer->address.host;
    next->to.sin_port = htons(peer->address.port);
    if (self->count == BATCH)
        express_flush(self);
}

/* A datagram that the system refuses is lost, and does not hold up those after it. */
void express_flush(express *self)
{
    for (uint32_t done = 0; done < self->count;) {
        int sent = sendmmsg(self->socket, self->headers + done, self->count - done, 0);
        done += sent > 0 ? (uint32_t)sent : 1;
    }
    self->count = 0;
}

ENetPeer *express_read(const ENetHost *host, message *item)
{
    header lead;
    if (host->receivedDataLength < sizeof lead)
        return NULL;
    memcpy(&lead, host->receivedData, sizeof lead);
    *item = (message){ MESSAGE_UNRELIABLE, .data = host->receivedData + sizeof lead,
                       .size = host->receivedDataLength - sizeof lead };
    uint16_t id = ntohs(lead.recipient) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    uint16_t group = ntohs(lead.command.unsequencedGroup);
    if (id >= host->peerCount)
        return NULL;

    ENetPeer *peer = &host->peers[id];
    header expected = header_for(id, peer->incomingSessionID, group, item->size);
    bool is_from_peer = peer->state == ENET_PEER_STATE_CONNECTED &&
                        peer->address.host == host->receivedAddress.host &&
                        peer->address.port == host->receivedAddress.port;
    /* ENet must see the first of each window of numbers, or it would lose count and drop the rest.
     */
    bool is_in_window =
        group - group % ENET_PEER_UNSEQUENCED_WINDOW_SIZE == peer->incomingUnsequencedGroup;
    return is_from_peer && is_in_window && memcmp(&lead, &expected, sizeof lead) == 0 ? peer : NULL;
}
