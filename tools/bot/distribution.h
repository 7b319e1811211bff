/* The mean and the percentiles of some measurements. */
#ifndef TOOLS_BOT_DISTRIBUTION_H
#define TOOLS_BOT_DISTRIBUTION_H

#include <stdint.h>

enum { SAMPLE_BINS = 2048 };

/* All zero if nothing was measured. */
typedef struct distribution {
    uint32_t count;
    double mean, min, p50, p90, p99, max;
} distribution;

/* Any number of samples in a fixed space. Each bin is 1% wide, from 0.01 to 7 million. Zeroed, it
 * is empty. */
typedef struct sample_bins {
    uint64_t count;
    double total, min, max;
    uint64_t counts[SAMPLE_BINS];
} sample_bins;

/* One of the distribution's statistics, or NAN if nothing was measured. */
double measured_or_nan(const distribution *self, double statistic);

/* Sorts `values`. */
distribution distribution_of(double *values, uint32_t count);

void sample_bins_add(sample_bins *self, double value);
distribution distribution_of_bins(const sample_bins *samples);

#endif
