/* Sends random payloads to one client, and checks that each arrives whole, once and in order. */
#ifndef TESTS_SIMULATION_PAYLOAD_LEDGER_H
#define TESTS_SIMULATION_PAYLOAD_LEDGER_H

#include "tests/simulation/checker.h"

enum { MAX_SENT_PAYLOADS = 5 };

typedef struct sent_payload {
    char name[2];
    uint32_t size;
    uint64_t seed; /* of its bytes */
} sent_payload;

typedef struct payload_ledger {
    uint64_t rng;
    sent_payload sent[MAX_SENT_PAYLOADS];
    uint32_t count, arrived;
    uint32_t progress; /* of the next to arrive, in bytes */
} payload_ledger;

/* Each of these returns what is wrong, or NULL. */
const char *payload_ledger_send(payload_ledger *self, tw_world *world, tw_entity player);
const char *payload_ledger_check_change(payload_ledger *self, const tw_change *change);
const char *payload_ledger_outstanding(const payload_ledger *self);

#endif
