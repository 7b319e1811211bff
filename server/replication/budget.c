#include "server/replication/budget.h"

#include <math.h>

#define CONGESTED_LOSS 0.15 /* above `usual_loss` */
#define RECOVERY 1.25       /* the rate's growth in each second without congestion */

enum {
    MIN_PER_TICK = 32, /* bytes: a header and a small record */
    MIN_BACKED_OFF_RATE = 4000,
    BURST_SHARE = 16,
    MIN_LOSSES = 8, /* fewer happen by chance: at 5% loss, 5 of 30 are lost once a minute */
    RECENT_SNAPSHOTS = 128,
};

static void adapt_rate(budget *self, double limit)
{
    double loss = self->lost ? (double)self->lost / (self->lost + self->delivered) : 0;
    bool lossy = self->lost >= MIN_LOSSES && loss > self->usual_loss + CONGESTED_LOSS;
    if (lossy && !self->just_backed_off) {
        self->backed_off_rate = fmax((double)self->delivered_bytes, MIN_BACKED_OFF_RATE);
    } else if (lossy) {
        self->usual_loss = loss;
    } else {
        self->backed_off_rate =
            self->backed_off_rate * RECOVERY < limit ? self->backed_off_rate * RECOVERY : 0;
        if (loss < self->usual_loss)
            self->usual_loss = (self->usual_loss + loss) / 2;
    }
    self->just_backed_off = lossy && !self->just_backed_off;
    self->ticks = self->delivered = self->lost = 0;
    self->delivered_bytes = 0;
}

void budget_begin_tick(budget *self, uint32_t bytes_per_second, uint32_t tick_rate)
{
    double rate = bytes_per_second;
    if (++self->ticks > tick_rate)
        adapt_rate(self, rate);
    if (self->backed_off_rate > 0 && self->backed_off_rate < rate)
        rate = self->backed_off_rate;
    self->rate = rate = fmax(rate, (double)MIN_PER_TICK * tick_rate);

    /* The burst is subtracted from the refill, so that their sum never exceeds the rate. */
    double burst = rate / BURST_SHARE;
    double refill = self->refill = (rate - burst) / tick_rate;
    self->tokens += self->capacity > 0 ? refill : burst + refill;
    self->capacity = burst + refill;
    if (self->tokens > self->capacity)
        self->tokens = self->capacity;
}

void budget_count_snapshot(budget *self, size_t bytes, bool delivered)
{
    self->delivered += delivered;
    self->lost += !delivered;
    self->recent_loss += (!delivered - self->recent_loss) / RECENT_SNAPSHOTS;
    self->delivered_bytes += delivered ? bytes : 0;
}
