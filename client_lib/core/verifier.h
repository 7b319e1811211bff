/* Holds the mirror against the server's audits. An audit and the snapshots of its tick arrive in
 * either order, so the verifier keeps whichever is first: the audit, or a copy of the mirror. */
#ifndef CLIENT_LIB_CORE_VERIFIER_H
#define CLIENT_LIB_CORE_VERIFIER_H

#include "client_lib/core/mirror.h"
#include "protocol/wire/control.h"

/* The zero value has nothing to compare. */
typedef struct verifier {
    ARRAY(version *) frozen; /* the mirror at the end of `frozen_tick` */
    hash_map frozen_places;  /* by id */
    uint64_t frozen_tick;
    bool is_frozen, frozen_complete;

    ARRAY(char) audit; /* the message, or empty */
    uint64_t audit_tick;

    ARRAY(char) shown; /* room for one component's struct */
    uint64_t verified, mismatches;
    error mismatch;
} verifier;

/* Call when an audited tick is over, before the next one changes the mirror. */
bool verifier_freeze(verifier *self, mirror *held, bool complete, error *problem);

bool verifier_take_audit(verifier *self, mirror *held, const control_message *parsed,
                         const void *data, size_t size, error *problem);

/* For a mirror that starts afresh. */
void verifier_forget(verifier *self, mirror *held);

void verifier_free(verifier *self, mirror *held);

#endif
