/* A NAT on loopback for one UDP client. It can lose and delay datagrams, and change the address
 * that the server sees. */
#ifndef TESTS_WEBTRANSPORT_NAT_H
#define TESTS_WEBTRANSPORT_NAT_H

#include "protocol/udp/socket_address.h"

#include "protocol/wire/link.h"

#include <netinet/in.h>

typedef struct nat {
    uint16_t port; /* for the client to dial */
    size_t largest_datagram;
    uint32_t full_datagrams; /* of 1,160 bytes or more */

    int inside, outside;
    struct sockaddr_in client, server;
    simulated_link *up, *down;
} nat;

struct sockaddr_in loopback_address(const char *ip, uint16_t port);
net_address loopback_net_address(const char *ip, uint16_t port);

/* A socket that does not block, on a free port. */
int loopback_socket(const char *ip);

void nat_open(nat *self, uint16_t server_port, const link_conditions *each_way);
void nat_close(nat *self);
void nat_run(nat *self);

/* From now on the server sees this address, and a new port. */
void nat_move(nat *self, const char *ip);

#endif
