/* Lets the thread that ran a tick encrypt and send its packets. It claims what each packet needs
 * from its connection, and after that shares nothing with the connections' own thread. */
#ifndef SERVER_CONNECTION_CLAIMS_H
#define SERVER_CONNECTION_CLAIMS_H

#include "protocol/secure/cipher.h"
#include "server/connection/connections.h"

typedef struct packet_claim {
    const void *data; /* in the outbox */
    uint32_t size;
    uint32_t connection;
    cipher keys; /* only for sending, with the packet's own number */
    datagram_prefix prefix;
} packet_claim;

/* A zeroed one is empty. */
typedef struct packet_claims {
    ARRAY(packet_claim) all; /* in the outbox's order */
    uint64_t bytes;
} packet_claims;

/* Any thread, for as long as the connections exist. Claims those unreliable messages whose
 * transport can address a datagram for them, in place of any earlier claims. */
void claims_make(packet_claims *self, connections *from, const message_batch *outbox,
                 uint64_t now_us);

/* Encrypts the packet into its datagram, and wipes the claim's key. */
void claim_write(packet_claim *self, udp_datagram *written);

/* Leaves in the outbox what connections_send must still be given. */
void claims_remove_from(const packet_claims *self, message_batch *outbox);

/* On the connections' own thread: adds the bytes to the totals of their transport. */
void claims_count(packet_claims *self, connections *from, transport_kind via);

#endif
