/* The network between one UDP client and a server, on loopback. It records every datagram, can lose
 * and delay them, and can change the address that the server sees, as a NAT does. */
#ifndef TESTS_SUPPORT_UDP_RELAY_H
#define TESTS_SUPPORT_UDP_RELAY_H

#include "common/base/array.h"
#include "protocol/wire/link.h"
#include "tests/support/loopback.h"

typedef struct udp_relay {
    uint16_t port; /* for the client to dial */

    bool broken;               /* set it to lose everything */
    size_t lose_min, lose_max; /* datagrams of these sizes are lost too */

    ARRAY(uint8_t) capture;
    size_t largest_datagram;
    uint32_t full_datagrams; /* of 1,160 bytes or more */

    int inside, outside; /* the sockets that face the client and the server */
    struct sockaddr_in client, server;
    simulated_link *up, *down;
} udp_relay;

void udp_relay_open(udp_relay *self, uint16_t server_port, const link_conditions *each_way);
void udp_relay_close(udp_relay *self);

/* Takes the datagrams that have arrived, and forwards those that are due. */
void udp_relay_run(udp_relay *self);

/* From now on the server sees this address, and a new port. */
void udp_relay_move(udp_relay *self, const char *ip);

bool udp_relay_captured(const udp_relay *self, const void *bytes, size_t size);

#endif
