/* Unreliable messages as datagrams in ENet's own format, sent and received without ENet's queues.
 * ENet would spend two allocations on each, and to send one a system call and a walk over every
 * peer. */
#ifndef SERVER_NET_ENET_FAST_PATH_H
#define SERVER_NET_ENET_FAST_PATH_H

#include "protocol/enet/enet_transport.h"

typedef struct fast_path fast_path;

/* NULL when memory runs out. Release it with free. */
fast_path *fast_path_create(ENetSocket socket);

/* Copies the message, which leaves by the next flush. The peer must not be reset until then. */
void fast_path_send(fast_path *self, ENetPeer *peer, const message *item);
void fast_path_flush(fast_path *self);

/* For a host's `intercept`. If the datagram is one unreliable message from a connected peer and
 * nothing more, returns the peer and fills in the message. Otherwise NULL. */
ENetPeer *fast_path_read(const ENetHost *host, message *item);

#endif
