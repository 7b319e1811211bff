#include "tools/bot/distribution.h"

#include <math.h>
#include <stdlib.h>

#define FIRST_BIN_VALUE 0.01
#define BIN_RATIO 1.01

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The nearest rank, from 1, so that a percentile is always a value that was measured. */
static uint64_t rank_of(uint64_t count, uint32_t percent)
{
    return (count * percent + 99) / 100;
}

static double percentile(const double *sorted, uint32_t count, uint32_t percent)
{
    return sorted[rank_of(count, percent) - 1];
}

double measured_or_nan(const distribution *self, double statistic)
{
    return self->count ? statistic : NAN;
}

distribution distribution_of(double *values, uint32_t count)
{
    if (count == 0)
        return (distribution){ 0 };
    qsort(values, count, sizeof *values, compare_numbers);
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += values[i];
    return (distribution){
        .count = count,
        .mean = total / count,
        .min = values[0],
        .p50 = percentile(values, count, 50),
        .p90 = percentile(values, count, 90),
        .p99 = percentile(values, count, 99),
        .max = values[count - 1],
    };
}

void sample_bins_add(sample_bins *self, double value)
{
    double bin = round(log(fmax(value / FIRST_BIN_VALUE, 1)) / log(BIN_RATIO));
    self->counts[(size_t)fmin(bin, SAMPLE_BINS - 1)]++;
    self->min = self->count ? fmin(self->min, value) : value;
    self->max = fmax(self->max, value);
    self->total += value;
    self->count++;
}

static double binned_percentile(const sample_bins *self, uint32_t percent)
{
    uint32_t bin = 0;
    for (uint64_t seen = self->counts[0]; seen < rank_of(self->count, percent);)
        seen += self->counts[++bin];
    return fmin(fmax(FIRST_BIN_VALUE * pow(BIN_RATIO, bin), self->min), self->max);
}

distribution distribution_of_bins(const sample_bins *samples)
{
    if (samples->count == 0)
        return (distribution){ 0 };
    return (distribution){
        .count = samples->count < UINT32_MAX ? (uint32_t)samples->count : UINT32_MAX,
        .mean = samples->total / (double)samples->count,
        .min = samples->min,
        .p50 = binned_percentile(samples, 50),
        .p90 = binned_percentile(samples, 90),
        .p99 = binned_percentile(samples, 99),
        .max = samples->max,
    };
}
