#include "server/replication/budget.h"

#define CONGESTED_LOSS 0.15 /* above the usual */
#define RECOVERY 1.25       /* in a second without it */

enum {
    LEAST_PER_TICK = 32, /* a header, and something with it */
    LEAST_BACKED_OFF = 4000,
    BURST_SHARE = 16,
    LOSSES_TO_JUDGE = 8, /* fewer come by chance: 5 of 30 once a minute, on a link that loses 5% */
    RECENT_SNAPSHOTS = 128,
};

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static void judge_second(budget *self, double limit)
{
    double loss = self->lost ? (double)self->lost / (self->lost + self->delivered) : 0;
    bool lossy = self->lost >= LOSSES_TO_JUDGE && loss > self->usual_loss + CONGESTED_LOSS;
    if (lossy && !self->just_backed_off) {
        self->backed_off = larger((double)self->delivered_bytes, LEAST_BACKED_OFF);
    } else if (lossy) {
        self->usual_loss = loss;
    } else {
        self->backed_off = self->backed_off * RECOVERY < limit ? self->backed_off * RECOVERY : 0;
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
        judge_second(self, rate);
    if (self->backed_off > 0 && self->backed_off < rate)
        rate = self->backed_off;
    self->rate = rate = larger(rate, (double)LEAST_PER_TICK * tick_rate);

    /* What can be saved up for a burst comes out of the refill, so the two never pass the rate. */
    double burst = rate / BURST_SHARE;
    double refill = self->refill = (rate - burst) / tick_rate;
    self->tokens += self->capacity > 0 ? refill : burst + refill;
    self->capacity = burst + refill;
    if (self->tokens > self->capacity)
        self->tokens = self->capacity;
}

void budget_note_fate(budget *self, size_t bytes, bool delivered)
{
    self->delivered += delivered;
    self->lost += !delivered;
    self->recent_loss += (!delivered - self->recent_loss) / RECENT_SNAPSHOTS;
    self->delivered_bytes += delivered ? bytes : 0;
}
