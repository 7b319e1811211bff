/* Compares one client's mirror with the server's state on every tick, for errors and for delay. */
#ifndef TOOLS_BENCH_REPLICATION_AUDIT_H
#define TOOLS_BENCH_REPLICATION_AUDIT_H

#include "common/base/error.h"
#include "tools/bench/replication/histogram.h"
#include "tools/bench/replication/model.h"

enum { AUDIT_NEAR_METRES = 20, AUDIT_FAR_METRES = 50 };

/* The results of any number of audits. Mismatches are counted on every tick, and the rest only from
 * `first_tick` to `last_tick`. */
typedef struct audit_results {
    uint64_t first_tick, last_tick;
    histogram staleness_ticks;
    histogram error, near_error, far_error; /* of positions */
    uint64_t mirrors, complete_mirrors;
    uint64_t verified, mismatches;
    error first_mismatch;
} audit_results;

audit_results audit_results_create(void);
void audit_results_free(audit_results *self);

/* An update that the mirror has not shown yet. */
typedef struct overdue {
    tw_entity entity;
    uint64_t tick;
} overdue;

/* Set the pointers and the avatar, and leave the rest zero. */
typedef struct audit {
    const model *truth;
    audit_results *found;
    tw_entity avatar;
    uint64_t due_tick;
    ARRAY(overdue) still_waiting; /* in order of entity, then tick */
    ARRAY(overdue) waiting;       /* the same and the due tick's, during an observation */
} audit;

/* Call for every tick in order, at the time when that tick's packets are due to arrive. */
void audit_observe(audit *self, uint64_t due_tick, const frame *mirror, bool complete);

/* Counts what is still waiting as if it came on the next tick, and frees the audit. */
void audit_finish(audit *self);

#endif
