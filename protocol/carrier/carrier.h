/* Letters over ENet, with the mends that both ends need. This is the one part of the protocol that
 * touches a socket; only the client's transport and the server's net use it. */
#ifndef PROTOCOL_CARRIER_CARRIER_H
#define PROTOCOL_CARRIER_CARRIER_H

#include "common/base/address.h"
#include "protocol/secure/cipher.h"

#include <enet/enet.h>

/* Pings keep ENet's round trip, and so its resends, up to date. Each costs a datagram more. */
enum { CARRIER_PING_INTERVAL_MS = 5000 };

/* Before a host is created. From then on ENet fails a call for want of memory, where it would have
 * aborted. On Windows each call needs an enet_deinitialize. */
bool carrier_start(void);

/* May block, to look up a name. */
bool carrier_resolve(const host_port *where, ENetAddress *resolved, error *problem);

/* For a peer that has just connected. */
void carrier_tune(ENetPeer *peer);

/* Keeps ENet's timeouts, which vary with the round trip, from ending before the caller's own. */
void carrier_outwait(ENetPeer *peer, uint32_t timeout_ms);

/* The largest unreliable payload that the peer can be sent, before it is sealed. */
uint32_t carrier_max_unreliable(const ENetPeer *peer);

/* Queues a RELIABLE or UNRELIABLE letter, sealed unless `keys` is NULL. The packet is ENet's, and
 * lives at least until the host is next used. NULL if the letter is too large, the peer is gone or
 * memory runs out. */
ENetPacket *carrier_send(ENetPeer *peer, cipher *keys, const message *item);

/* Sets the kind and payload from a received packet. False if carrier_send would not send it so. */
bool carrier_read(const ENetEvent *event, message *item);

/* A received packet is destroyed when the handler returns. */
typedef void carrier_handler(void *context, const ENetEvent *event);

typedef struct carrier_round {
    uint32_t datagrams;     /* received */
    uint32_t socket_errors; /* such as an oversize datagram; none is fatal */
    bool unfinished;        /* it stopped at its bound, with more to do */
} carrier_round;

/* Sends what is queued, reads what has arrived and hands over every event, without blocking. */
carrier_round carrier_service(ENetHost *host, carrier_handler *handle, void *context);

#endif
