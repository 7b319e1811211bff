#include "tools/bench/replication/histogram.h"

#include "tools/bench/heap.h"

#include <math.h>

enum { LAST_BIN = 1 << 20 }; /* counts all larger samples, and reads as the maximum */

static size_t bin_of(const histogram *self, double value)
{
    return (size_t)fmin(value / self->step + 0.5, LAST_BIN);
}

void histogram_add(histogram *self, double value)
{
    size_t bin = bin_of(self, value);
    heap_require(array_extend(&self->bins, bin + 1));
    self->bins.items[bin]++;
    self->count++;
    self->max = fmax(self->max, value);
}

double histogram_percentile(const histogram *self, double percent)
{
    uint64_t seen = 0;
    for (uint32_t bin = 0; bin < self->bins.count && bin < LAST_BIN; bin++) {
        seen += self->bins.items[bin];
        if ((double)seen * 100 >= percent * (double)self->count)
            return bin * self->step;
    }
    return self->max;
}

double histogram_percent_over(const histogram *self, double value)
{
    uint64_t over = 0;
    for (size_t bin = bin_of(self, value) + 1; bin < self->bins.count; bin++)
        over += self->bins.items[bin];
    return over ? 100 * (double)over / (double)self->count : 0;
}

void histogram_free(histogram *self)
{
    array_free(&self->bins);
}
