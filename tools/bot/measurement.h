/* Measures the bots and this process over a window of time, and writes that in the outcome. Call
 * these only while the drivers are paused. `started` is how many of the bots have been started. */
#ifndef TOOLS_BOT_MEASUREMENT_H
#define TOOLS_BOT_MEASUREMENT_H

#include "tools/bot/drivers.h"
#include "tools/bot/outcome.h"

enum { REPORT_INTERVAL_MS = 500 };

/* The resources that this process has used so far. */
typedef struct process_usage {
    double seconds, cpu_seconds, peak_bytes;
} process_usage;

typedef struct measurement {
    outcome *result;
    bot *bots;
    drivers *threads;
    double *scratch; /* METRIC_COUNT numbers for each bot */
    process_usage at_launch, at_window;
    double played_before; /* seconds, by all clients before this window */
} measurement;

measurement measurement_begin(outcome *result, bot *bots, drivers *threads, double *scratch);
void measurement_open_window(measurement *self, uint32_t started);

/* Replaces the outcome's last report, with one of `wanted` bots. */
void measurement_report(measurement *self, uint32_t started, uint32_t wanted, bool is_playing);

/* Each comes after a report. The first adds to the timeline, and the second sets the components. */
void measurement_sample(measurement *self, uint32_t started);
void measurement_close_window(measurement *self, uint32_t started);

#endif
