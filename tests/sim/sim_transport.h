/* One end of a transport whose network is the caller's. On that network a message's `connection` is
 * the number of the client's attempt. The client's OPEN is answered with an OPEN. */
#ifndef TESTS_SIM_SIM_TRANSPORT_H
#define TESTS_SIM_SIM_TRANSPORT_H

#include "protocol/transport/transport.h"

typedef struct sim_network {
    void *context;
    void (*send)(void *context, const message *item);
    bool (*receive)(void *context, message *item); /* false if none has arrived */
} sim_network;

/* `address` is the other end's. Aborts if memory runs out. */
transport *sim_transport_create(sim_network network, net_address address, uint32_t max_unreliable);

#endif
