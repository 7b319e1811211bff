/* Our own ENet endpoints, a server and its clients, on a simulated network and a virtual clock. */
#ifndef TESTS_TRANSPORT_ENET_NETWORK_H
#define TESTS_TRANSPORT_ENET_NETWORK_H

#include "protocol/enet/enet_acceptor.h"
#include "protocol/wire/link.h"

enum { NETWORK_MAX_CLIENTS = 6000 };

typedef struct network_client {
    enet_endpoint endpoint;
    net_address address;
} network_client;

typedef struct enet_network {
    uint64_t now_ms, random;
    simulated_link *up, *down;
    enet_acceptor server; /* the test sets its listener and its limit for an address */
    network_client *clients[NETWORK_MAX_CLIENTS];
    uint32_t client_count;

    bool (*loses)(const uint8_t *bytes, size_t size); /* optional; on the way to the server */
    uint64_t bytes_up, bytes_down;
    size_t largest_datagram;
} enet_network;

extern enet_network network;

void network_start(link_conditions each_way, uint32_t capacity);
void network_stop(void);

/* A whole client transport. Its port is its number. The network frees it. */
transport *network_add_client(net_address address);

/* Runs for a millisecond. */
void network_step(void);

#endif
