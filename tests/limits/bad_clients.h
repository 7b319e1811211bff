/* Clients that misbehave, each in one way, against a daemon of the test's own on loopback. */
#ifndef TESTS_LIMITS_BAD_CLIENTS_H
#define TESTS_LIMITS_BAD_CLIENTS_H

#include "tests/support/raw_client.h"

typedef enum misbehaviour {
    SENDS_GARBAGE,
    SENDS_OVERSIZE,
    FLOODS,
    LEAVES_HALF_OPEN,
    NEVER_ACKNOWLEDGES,
    ACKNOWLEDGES_THE_UNSENT,
    MISBEHAVIOURS
} misbehaviour;

typedef struct bad_client {
    misbehaviour kind;
    uint16_t port;
    uint64_t random;
    uint32_t attempts;
    error goodbye; /* the last that it was given */
    raw_client raw;
} bad_client;

/* Misbehaves once more, and reconnects if it has been disconnected. */
void bad_client_step(bad_client *self);
void bad_client_leave(bad_client *self);

#endif
