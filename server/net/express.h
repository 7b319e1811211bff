/* Unreliable letters, sent and received past ENet's queues as datagrams in ENet's own format. ENet
 * would spend two allocations on each, and to send a system call and a walk over every peer. */
#ifndef SERVER_NET_EXPRESS_H
#define SERVER_NET_EXPRESS_H

#include "protocol/carrier/carrier.h"

typedef struct express express;

/* NULL when memory runs out. Release it with free. */
express *express_create(ENetSocket socket);

/* Seals the letter, which leaves by the next flush. One that is too large for the peer is lost. */
void express_add(express *self, ENetPeer *peer, cipher *keys, const message *item);
void express_flush(express *self);

/* For a host's `intercept`. If the datagram is one unreliable letter from a connected peer and
 * nothing more, returns the peer and fills in the letter, still sealed. Otherwise NULL. */
ENetPeer *express_read(const ENetHost *host, message *item);

#endif
