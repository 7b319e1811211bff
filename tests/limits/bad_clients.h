/* Clients that misbehave, each in one way, against a daemon of the test's own on loopback. */
#ifndef TESTS_LIMITS_BAD_CLIENTS_H
#define TESTS_LIMITS_BAD_CLIENTS_H

#include "tests/support/raw_client.h"

typedef enum vice {
    SENDS_GARBAGE,
    SENDS_OVERSIZE,
    FLOODS,
    LEAVES_HALF_OPEN,
    NEVER_ACKNOWLEDGES,
    ACKNOWLEDGES_THE_UNSENT,
    VICES
} vice;

typedef struct bad_client {
    vice habit;
    uint16_t port;
    uint64_t random;
    uint32_t misdeeds;
    error goodbye; /* the last that it was given */
    raw_client line;
} bad_client;

/* Does its next misdeed, and comes back if it has been thrown out. */
void bad_client_act(bad_client *self);
void bad_client_leave(bad_client *self);

#endif
