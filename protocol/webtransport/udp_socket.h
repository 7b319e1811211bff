/* A UDP socket that reads and writes many datagrams in one system call. Each datagram has the local
 * address too, so on a host with several, a reply leaves from the one that was dialled. */
#ifndef PROTOCOL_WEBTRANSPORT_UDP_SOCKET_H
#define PROTOCOL_WEBTRANSPORT_UDP_SOCKET_H

#include "protocol/transport/transport.h"
#include "protocol/webtransport/ngtcp2_versions.h"

enum {
    UDP_MAX_SENT = 1200,     /* bytes in a datagram; QUIC requires this much of every path */
    UDP_MAX_RECEIVED = 1500, /* a larger one is dropped */
    UDP_BATCH = 32,          /* more would save little, and fall out of the cache */
};

typedef struct udp_socket {
    int descriptor;
    ngtcp2_sockaddr_union local;
    uint64_t datagrams; /* received */
    uint64_t errors;    /* none is fatal */
    ARRAY(struct udp_datagram) unsent;
} udp_socket;

typedef void udp_receiver(void *context, const ngtcp2_path *path, const uint8_t *bytes,
                          size_t size);

/* Each is false with the cause in errno. Call udp_close in either case. */
bool udp_listen(udp_socket *self, const struct sockaddr *local, int buffer_bytes);
bool udp_connect(udp_socket *self, const struct sockaddr *remote);
void udp_close(udp_socket *self);

/* Reads one batch, without blocking. True if there may be more. */
bool udp_receive(udp_socket *self, udp_receiver *receive, void *context);

/* Copies the datagram. It leaves when the batch is full, or at the next flush. */
void udp_send(udp_socket *self, const ngtcp2_path *path, const uint8_t *bytes, size_t size);
void udp_flush(udp_socket *self);

socklen_t udp_address_size(const struct sockaddr *address);
net_address udp_net_address(const struct sockaddr *address);

#endif
