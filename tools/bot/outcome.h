/* All that a run leaves: its last report, how that stands against the thresholds, and the way
 * there. */
#ifndef TOOLS_BOT_OUTCOME_H
#define TOOLS_BOT_OUTCOME_H

#include "tools/bot/report.h"
#include "tools/bot/shares.h"
#include "tools/bot/timeline.h"

typedef enum threshold_kind {
    MIN_TICKS,
    MAX_ROUND_TRIP,
    MAX_CONNECT,
    MAX_LOSS,
    MAX_LATE_INPUTS,
    MAX_DOWN,
    THRESHOLD_KINDS
} threshold_kind;

typedef struct threshold {
    const char *option; /* without the dashes */
    double limit;
    double measured; /* NAN if no client measured it, which counts as breaking it */
    bool held;
} threshold;

typedef struct load_step {
    uint32_t clients;
    double ticks_per_second, round_trip_p99_ms, down_bytes_per_second;
    bool held;
} load_step;

/* The zero outcome is empty. */
typedef struct outcome {
    report last;
    threshold thresholds[THRESHOLD_KINDS]; /* those that were set */
    uint32_t threshold_count;
    shares components; /* in bytes for each client each second */

    bool stepped;
    ARRAY(load_step) steps; /* those that ran to their end */
    timeline history;
} outcome;

extern const char *const threshold_options[THRESHOLD_KINDS];

/* Holds the last report against the limits, of which NAN sets none. Returns whether it passed. */
bool outcome_judge(outcome *self, const double limits[THRESHOLD_KINDS]);

/* The clients of the last step that held, or zero. */
uint32_t outcome_capacity(const outcome *self);

/* A search for the capacity is meant to end in a step that breaks, so that alone is no failure. */
bool outcome_passed(const outcome *self);

void outcome_free(outcome *self);

#endif
