/* The ENet transport of a server: a bound socket, the fast path, and deadlines for the peers that
 * the listener cannot see, because they are still connecting or already closed. */
#ifndef SERVER_NET_ENET_SERVER_H
#define SERVER_NET_ENET_SERVER_H

#include "server/connection/config.h"
#include "server/net/enet_fast_path.h"
#include "server/net/server_transport.h"

typedef struct enet_server {
    enet_transport enet;
    uint16_t port;
    uint32_t receive_buffer_bytes; /* as the system granted it */

    fast_path *fast;
    struct peer_timer *timers; /* by ENet's index */
    uint32_t handshake_timeout_ms, max_peers_per_address;
} enet_server;

/* Asks the system for socket buffers of `buffer_bytes`. */
enet_server *enet_server_open(const host_port *listen, const connections_config *limits,
                              int buffer_bytes, error *problem);

server_transport enet_server_as_transport(enet_server *self);

#endif
