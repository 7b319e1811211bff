#include "server/replication/sending/budget.h"

#include <math.h>

enum {
    MIN_PER_SNAPSHOT = 32, /* bytes: a header and a small record */
    BURST_SHARE = 16,
};

void budget_refill(budget *self, uint32_t bytes_per_second, uint32_t refills_per_second,
                   uint64_t now_us)
{
    /* The burst is subtracted from the refill, so that their sum never exceeds the rate. */
    const double steady_share = 1 - 1.0 / BURST_SHARE;
    double rate = bytes_per_second;
    congestion_update(&self->link, (uint32_t)now_us, rate * steady_share);
    if (self->link.phase != CONGESTION_NONE)
        rate = fmin(rate, self->link.limit / steady_share);
    self->rate = rate = fmax(rate, (double)MIN_PER_SNAPSHOT * refills_per_second);

    double burst = rate / BURST_SHARE;
    double refill = self->refill = (rate - burst) / refills_per_second;
    self->tokens += self->capacity > 0 ? refill : burst + refill;
    self->capacity = burst + refill;
    if (self->tokens > self->capacity)
        self->tokens = self->capacity;
}
