/* The ENet transport of a server: an acceptor on a bound socket. */
#ifndef SERVER_NET_ENET_SERVER_H
#define SERVER_NET_ENET_SERVER_H

#include "protocol/enet/enet_acceptor.h"
#include "protocol/udp/udp_socket.h"
#include "server/connection/config.h"
#include "server/net/server_transport.h"

typedef struct enet_server {
    enet_acceptor acceptor;
    udp_socket socket;
    uint32_t receive_buffer_bytes; /* as the system granted it */
} enet_server;

/* Asks the system for socket buffers of `buffer_bytes`. */
enet_server *enet_server_open(const host_port *listen, const connections_config *limits,
                              int buffer_bytes, error *problem);

server_transport enet_server_as_transport(enet_server *self);

#endif
