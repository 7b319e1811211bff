/* A UDP socket that reads and writes many datagrams in one system call. Each datagram has the local
 * address too, so on a host with several, a reply leaves from the one that was dialled. */
#ifndef PROTOCOL_UDP_UDP_SOCKET_H
#define PROTOCOL_UDP_UDP_SOCKET_H

#include "protocol/udp/socket_address.h"

enum { UDP_BATCH = 32 }; /* more would save little, and fall out of the cache */

typedef struct udp_socket {
    /* These do not change once it is open. */
    int descriptor;
    net_address local;
    bool is_wildcard; /* it is bound to all of the host's addresses */

    uint64_t datagrams; /* received */
    uint64_t errors;    /* none is fatal */
    ARRAY(udp_datagram) unsent;
} udp_socket;

/* Each is false with the cause in errno. Call udp_close in either case. */
bool udp_listen(udp_socket *self, const net_address *local, int buffer_bytes);
bool udp_connect(udp_socket *self, const net_address *remote);
void udp_close(udp_socket *self);

/* As the system granted it. */
uint32_t udp_receive_buffer_bytes(const udp_socket *self);

/* Reads one batch, without blocking. True if there may be more. */
bool udp_receive(udp_socket *self, datagram_handler *receive, void *context);

/* Copies the datagram. It leaves when the batch is full, or at the next flush. */
void udp_send(udp_socket *self, const net_path *path, const uint8_t *bytes, size_t size);
void udp_flush(udp_socket *self);

/* Any thread. Sends up to UDP_BATCH datagrams now, and returns how many the system refused. */
uint32_t udp_send_batch(const udp_socket *self, const udp_datagram *items, uint32_t count);

#endif
