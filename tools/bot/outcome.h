/* The result of a load test: its last report, the thresholds checked against that report, its
 * steps and its timeline. */
#ifndef TOOLS_BOT_OUTCOME_H
#define TOOLS_BOT_OUTCOME_H

#include "tools/bot/player/component_bytes.h"
#include "tools/bot/report.h"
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
    double measured;  /* NAN if no client measured it, which fails the threshold */
    uint32_t clients; /* that measured it */
    bool held;
} threshold;

typedef struct load_step {
    uint32_t clients;
    double ticks_per_second, round_trip_p99_ms, down_bytes_per_second; /* NAN if not measured */
    bool held;
} load_step;

/* A zeroed outcome is empty. */
typedef struct outcome {
    report last;
    threshold thresholds[THRESHOLD_KINDS]; /* those that were set */
    uint32_t threshold_count;
    component_totals components; /* in bytes for each client each second */
    script_results scripted;

    bool interrupted; /* by a signal */
    bool stepped;
    ARRAY(load_step) steps; /* those that ran to their end */
    timeline history;
} outcome;

extern const char *const threshold_options[THRESHOLD_KINDS];

/* Adds the last report as a step. False if memory runs out. */
bool outcome_add_step(outcome *self, bool held);

/* Checks the last report against the limits, skipping any that is NAN. True if it passed. */
bool outcome_check_thresholds(outcome *self, const double limits[THRESHOLD_KINDS]);

/* The number of clients in the last step that passed, or zero. */
uint32_t outcome_capacity(const outcome *self);

/* Whether the server may hold more: no step broke, or the bot could not keep up. */
bool outcome_capacity_is_lower_bound(const outcome *self);

/* A capacity search normally ends with a step that fails, so that alone does not fail the run. */
bool outcome_passed(const outcome *self);

void outcome_free(outcome *self);

#endif
