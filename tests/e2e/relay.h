/* A UDP relay on loopback between one client and a daemon, which simulates the network. It
 * records every datagram, and can drop them all or move to a new port as a NAT does. */
#ifndef TESTS_E2E_RELAY_H
#define TESTS_E2E_RELAY_H

#include "common/base/array.h"

#include <enet/enet.h>

typedef struct relay {
    char address[32];       /* for the client */
    bool broken;            /* set it to lose everything */
    int lose_min, lose_max; /* datagrams of these sizes are lost too */
    ARRAY(uint8_t) capture;

    ENetSocket front, back;
    ENetAddress client, server;
} relay;

void relay_open(relay *self, uint16_t server_port);
void relay_close(relay *self);

/* Forwards the datagrams that have arrived. */
void relay_run(relay *self);

void relay_change_port(relay *self);
bool relay_captured(const relay *self, const void *bytes, size_t size);

#endif
