/* Lets the thread that ran a tick encrypt and send its packets. It copies what each packet needs
 * from its connection, and after that shares nothing with the connections' own thread. */
#ifndef SERVER_CONNECTION_PREPARED_PACKETS_H
#define SERVER_CONNECTION_PREPARED_PACKETS_H

#include "protocol/secure/cipher.h"
#include "server/connection/connections.h"

typedef struct prepared_packet {
    const void *data; /* in the outbox */
    uint32_t size;
    uint32_t connection;
    cipher keys; /* only for sending, with the packet's own number */
    datagram_prefix prefix;
} prepared_packet;

/* A zeroed one is empty. */
typedef struct prepared_packets {
    ARRAY(prepared_packet) all; /* in the outbox's order */
    uint64_t bytes;
} prepared_packets;

/* Any thread, for as long as the connections exist. Prepares those unreliable messages whose
 * transport can address a datagram for them, in place of any earlier ones. */
void prepared_packets_make(prepared_packets *self, connections *from, const message_batch *outbox,
                           uint64_t now_us);

/* Encrypts the packet into its datagram, and wipes its key. */
void prepared_packet_write(prepared_packet *self, udp_datagram *written);

/* Leaves in the outbox what connections_send must still be given. */
void prepared_packets_remove_from(const prepared_packets *self, message_batch *outbox);

/* On the connections' own thread: adds the bytes to the totals of their transport. */
void prepared_packets_count(prepared_packets *self, connections *from, transport_kind via);

#endif
