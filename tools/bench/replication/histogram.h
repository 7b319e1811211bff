/* Percentiles of more samples than could be kept. Set `step` and leave the rest zero. */
#ifndef TOOLS_BENCH_REPLICATION_HISTOGRAM_H
#define TOOLS_BENCH_REPLICATION_HISTOGRAM_H

#include "common/base/array.h"

typedef struct histogram {
    double step; /* samples are rounded to a multiple of it */
    double max;  /* exact */
    uint64_t count;
    ARRAY(uint64_t) bins;
} histogram;

void histogram_add(histogram *self, double value);

/* The least value that `percent` of the samples do not exceed; zero if there are none. */
double histogram_percentile(const histogram *self, double percent);

/* The percentage of the samples that exceed `value`. */
double histogram_percent_over(const histogram *self, double value);

void histogram_free(histogram *self);

#endif
