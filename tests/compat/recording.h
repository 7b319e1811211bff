/* A recorded connection. Its file has a line for each packet as it crossed ENet: the step of the
 * simulation, "up" or "down", the channel, and the bytes in hex. */
#ifndef TESTS_COMPAT_RECORDING_H
#define TESTS_COMPAT_RECORDING_H

#include "mine.h" /* of the version that is being built */
#include "protocol/secure/key_exchange.h"
#include "tests/sim/rig.h"

#include <stdio.h>

enum { RECORDING_MAX_PACKET = 8192 };

typedef struct recording_packet {
    uint32_t step;
    rig_direction direction;
    message item; /* which borrows the bytes below */
    uint8_t bytes[RECORDING_MAX_PACKET];
} recording_packet;

void recording_write(FILE *file, uint32_t step, rig_direction direction, const message *item);

/* False at the end. */
bool recording_read(FILE *file, recording_packet *packet);

/* What a recording's client began with, without which its packets could not be opened. */
key_exchange recording_exchange(void);
credential recording_ticket(void);

/* The mine, with its player joined over a slow link. `options` lacks both. */
rig *recording_open_mine(rig_client_options options, rig_client **player);

#endif
