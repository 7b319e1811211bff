/* Compares the mirror with the server's audits. An audit and the snapshots of its tick arrive in
 * either order, so the verifier keeps whichever is first: the audit, or a copy of the mirror. */
#ifndef CLIENT_LIB_CORE_VERIFIER_H
#define CLIENT_LIB_CORE_VERIFIER_H

#include "client_lib/core/mirror.h"
#include "protocol/wire/control.h"

#include <tickwire/client.h>

/* Initialise `status`, and zero the rest. */
typedef struct verifier {
    ARRAY(version *) copies; /* the mirror at the end of `copy_tick` */
    hash_map copy_indices;   /* by entity id */
    uint64_t copy_tick;      /* zero if there is no copy */
    bool copy_is_complete;

    ARRAY(char) audit; /* the message, or empty */
    uint64_t audit_tick;

    ARRAY(char) scratch;      /* one component's struct */
    tw_client_status *status; /* in which `verified` and `mismatches` are counted */
    error mismatch;
} verifier;

/* Call when an audited tick is over, before the next one changes the mirror. */
bool verifier_copy_mirror(verifier *self, mirror *source, bool complete, error *problem);

bool verifier_receive_audit(verifier *self, mirror *source, const control_message *parsed,
                            const void *data, size_t size, error *problem);

/* Frees the copy and the audit, and keeps the statistics. */
void verifier_clear(verifier *self, mirror *source);

#endif
