/* A UDP relay on loopback between one client and a daemon, which plays the network between them: it
 * records what passes, and can lose it all or move to a new port as a NAT does. */
#ifndef TESTS_E2E_RELAY_H
#define TESTS_E2E_RELAY_H

#include "common/base/array.h"

#include <enet/enet.h>

typedef struct relay {
    char address[32]; /* for the client */
    bool broken;      /* set it to lose everything */
    ARRAY(uint8_t) capture;

    ENetSocket front, back;
    ENetAddress client, server;
} relay;

void relay_open(relay *self, uint16_t server_port);
void relay_close(relay *self);

/* Passes on whatever has arrived. */
void relay_run(relay *self);

void relay_change_port(relay *self);
bool relay_saw(const relay *self, const void *bytes, size_t size);

#endif
