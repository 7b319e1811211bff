#define _GNU_SOURCE
#include "server/net/express.h"

#include "protocol/wire/wire.h"

#include <string.h>
#include <sys/socket.h>

enum { BATCH = 32 }; /* more would save little, and fall out of the cache */

typedef struct datagram {
    struct sockaddr_in to;
    struct iovec whole;
    uint8_t bytes[sizeof(uint16_t) + sizeof(ENetProtocolSendUnsequenced) + SEAL_MAX_OVERHEAD +
                  WIRE_MAX_PACKET];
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

/* Returns its size. A datagram that needs no acknowledgement has no time in its header. */
static size_t write_header(uint8_t *bytes, ENetPeer *peer, size_t payload_size)
{
    uint16_t recipient =
        htons((uint16_t)(peer->outgoingPeerID | peer->outgoingSessionID
                                                    << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    ENetProtocolSendUnsequenced command = {
        .header = { ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
                    WIRE_CHANNEL_UNRELIABLE, 0 },
        .unsequencedGroup = htons(++peer->outgoingUnsequencedGroup),
        .dataLength = htons((uint16_t)payload_size),
    };
    memcpy(bytes, &recipient, sizeof recipient);
    memcpy(bytes + sizeof recipient, &command, sizeof command);
    return sizeof recipient + sizeof command;
}

void express_add(express *self, ENetPeer *peer, seal *keys, const letter *item)
{
    if (item->size > carrier_max_unreliable(peer))
        return;
    datagram *next = &self->waiting[self->count++];
    size_t sealed_size = item->size + seal_overhead(item->kind);
    size_t header_size = write_header(next->bytes, peer, sealed_size);
    seal_close(keys, item, next->bytes + header_size);
    next->whole.iov_len = header_size + sealed_size;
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
