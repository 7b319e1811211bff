#include "server/replication/sending/congestion.h"

#include <math.h>
#include <string.h>

/* Delays in a queue, in seconds. */
#define LONG_QUEUE 0.1     /* on a link that was not congested */
#define GROWING_QUEUE 0.05 /* while probing */
#define DRAINED_QUEUE 0.03

#define HEAVY_LOSS 0.15 /* above the usual */
#define MIN_RATE 4000.0

/* Probing starts at this share of the capacity, and reaches the capacity after this long. */
#define PROBE_START 0.88
#define PROBE_PLATEAU_SECONDS 3.5

enum {
    PERIOD_US = 250000,
    MAX_PERIOD_US = 60000000,
    MIN_DELIVERED = 5,    /* in a period, so that its least round trip is not mere jitter */
    MIN_HEAVY_LOSSES = 8, /* fewer happen by chance: at 5% loss, 5 of 30 are lost once a minute */
    RECENT_SNAPSHOTS = 128,
    USUAL_LOSS_SNAPSHOTS = 300,
};

void congestion_count(congestion *self, uint32_t sent_us, uint32_t acked_us, uint32_t bytes,
                      bool delivered)
{
    self->recent_loss += ((float)!delivered - self->recent_loss) / RECENT_SNAPSHOTS;
    /* A snapshot from before the back-off says nothing about its effect. */
    if (self->phase == CONGESTION_BACKING_OFF && (int32_t)(sent_us - self->backed_off_us) < 0) {
        self->period_start_us = acked_us;
        return;
    }
    link_period *period = &self->current;
    period->lost += !delivered;
    if (!delivered)
        return;
    uint32_t round_trip_us = (int32_t)(acked_us - sent_us) > 0 ? acked_us - sent_us : 1;
    if (!period->delivered++ || round_trip_us < period->min_round_trip_us)
        period->min_round_trip_us = round_trip_us;
    period->delivered_bytes += bytes;
}

/* Sums `count` periods from `first` on, as far as there are any. */
static link_period sum_periods(const congestion *self, uint32_t first, uint32_t count)
{
    link_period sum = { .min_round_trip_us = UINT32_MAX };
    for (uint32_t i = first; i < first + count && i < self->period_count; i++) {
        const link_period *each = &self->periods[i];
        sum.duration_us += each->duration_us;
        sum.delivered += each->delivered;
        sum.lost += each->lost;
        sum.delivered_bytes += each->delivered_bytes;
        if (each->min_round_trip_us < sum.min_round_trip_us)
            sum.min_round_trip_us = each->min_round_trip_us;
    }
    return sum;
}

static double loss_in(link_period period)
{
    return period.lost ? (double)period.lost / (period.lost + period.delivered) : 0;
}

static double rate_in(link_period period)
{
    return period.delivered_bytes * 1e6 / period.duration_us;
}

static double queue_in(const congestion *self, link_period period)
{
    return ((double)period.min_round_trip_us - self->base_round_trip_us) / 1e6;
}

/* For half a second, or twice as long a queue for a quarter. */
static bool has_queue(const congestion *self, double seconds)
{
    return queue_in(self, sum_periods(self, 0, 2)) > seconds ||
           queue_in(self, self->periods[0]) > 2 * seconds;
}

/* The losses beyond what the usual loss explains, if it is this many standard deviations high. */
static double excess_losses(const congestion *self, link_period period, double deviations)
{
    double expected = (double)self->usual_loss * (period.lost + period.delivered);
    return period.lost - expected - deviations * sqrt(expected * (1 - self->usual_loss));
}

/* In both halves of the last second, which an outage is not. */
static bool has_heavy_loss(const congestion *self)
{
    link_period all = sum_periods(self, 0, CONGESTION_PERIODS);
    double least = fmin(loss_in(sum_periods(self, 0, 2)), loss_in(sum_periods(self, 2, 2)));
    return least > self->usual_loss + HEAVY_LOSS && all.lost >= MIN_HEAVY_LOSSES &&
           excess_losses(self, all, 4) > 0;
}

/* From the oldest period, which the later ones have shown not to be the start of congestion. */
static void learn_usual_loss(congestion *self)
{
    link_period oldest = sum_periods(self, CONGESTION_PERIODS - 1, 1);
    float count = (float)(oldest.lost + oldest.delivered);
    if (count == 0)
        return;
    self->usual_loss +=
        ((float)loss_in(oldest) - self->usual_loss) * count / (count + self->usual_loss_weight);
    self->usual_loss_weight = fminf(self->usual_loss_weight + count, USUAL_LOSS_SNAPSHOTS);
}

/* The longer the queue, the further below the capacity, so that it drains in about a second. */
static void back_off(congestion *self, uint32_t now_us)
{
    if (self->phase != CONGESTION_BACKING_OFF) {
        self->limit_before = self->phase == CONGESTION_NONE ? 0 : (float)self->limit;
        self->back_offs = 0;
    }
    link_period recent = sum_periods(self, 0, 2);
    double delivered_rate = rate_in(recent);
    /* A probe has kept the link full for longer, which gives a steadier measure. */
    if (self->phase == CONGESTION_PROBING)
        delivered_rate = fmin(delivered_rate, rate_in(sum_periods(self, 0, CONGESTION_PERIODS)));
    double share = fmax(0.85 - queue_in(self, self->periods[0]), 0.25);
    self->limit = fmax(share * delivered_rate, MIN_RATE);
    self->capacity = (float)fmax(delivered_rate / (1 - self->usual_loss), MIN_RATE);
    self->loss_before = (float)loss_in(recent);
    self->phase = CONGESTION_BACKING_OFF;
    self->backed_off_us = now_us;
    self->back_offs++;
    self->period_count = 0;
}

static void start_probing(congestion *self, double seconds)
{
    self->phase = CONGESTION_PROBING;
    self->probing_seconds = (float)seconds;
    double progress = seconds / PROBE_PLATEAU_SECONDS - 1;
    self->limit =
        fmax(self->capacity * pow(PROBE_START, -progress * progress * progress), MIN_RATE);
}

/* Sending less cured nothing, so the link is as it is, and the earlier limit returns. */
static void accept_as_usual(congestion *self, link_period all)
{
    self->base_round_trip_us = all.min_round_trip_us;
    self->usual_loss = (float)loss_in(all);
    self->usual_loss_weight = fminf((float)(all.lost + all.delivered), USUAL_LOSS_SNAPSHOTS);
    self->capacity = self->limit_before;
    if (self->capacity > 0)
        start_probing(self, PROBE_PLATEAU_SECONDS);
    else
        self->phase = CONGESTION_NONE;
}

static void judge_back_off(congestion *self, uint32_t now_us)
{
    if (self->period_count < 2)
        return;
    link_period all = sum_periods(self, 0, CONGESTION_PERIODS);
    double queue = queue_in(self, self->periods[0]);
    double growth = queue - queue_in(self, self->periods[self->period_count - 1]);
    bool queued = queue_in(self, sum_periods(self, 0, 2)) > DRAINED_QUEUE;
    bool lossy = excess_losses(self, all, 1) > 0 &&
                 loss_in(all) > (self->usual_loss + self->loss_before) / 2;
    if (!queued && !lossy)
        start_probing(self, 0);
    else if (self->period_count < CONGESTION_PERIODS || (queued && growth < -DRAINED_QUEUE))
        return;
    /* A queue that is full does not grow, but loses packets. */
    else if (queued && (growth > GROWING_QUEUE || (lossy && self->back_offs == 1)))
        back_off(self, now_us);
    else
        accept_as_usual(self, all);
}

static void probe(congestion *self, uint32_t now_us, double max_rate)
{
    bool is_near_capacity = self->probing_seconds > PROBE_PLATEAU_SECONDS / 2;
    bool loses = is_near_capacity
                     ? excess_losses(self, sum_periods(self, 0, CONGESTION_PERIODS), 2) >= 2
                     : has_heavy_loss(self);
    if (loses || has_queue(self, GROWING_QUEUE)) {
        back_off(self, now_us);
        return;
    }
    if (self->probing_seconds < PROBE_PLATEAU_SECONDS)
        learn_usual_loss(self);
    start_probing(self, self->probing_seconds + fmin(self->periods[0].duration_us / 1e6, 1));
    if (self->limit >= max_rate)
        self->phase = CONGESTION_NONE;
}

/* False if the current period goes on. */
static bool end_period(congestion *self, uint32_t now_us)
{
    link_period *ended = &self->current;
    /* An idle link starts afresh, or its period would outgrow the clock's 32 bits. */
    bool was_idle = now_us - self->period_start_us + MAX_PERIOD_US > 2 * MAX_PERIOD_US;
    if (was_idle)
        *ended = (link_period){ 0 };
    if (was_idle || (!self->base_round_trip_us && !ended->delivered))
        self->period_start_us = now_us;
    ended->duration_us = now_us - self->period_start_us;
    if ((int32_t)ended->duration_us < PERIOD_US || ended->delivered < MIN_DELIVERED)
        return false;
    if (!self->base_round_trip_us || ended->min_round_trip_us < self->base_round_trip_us)
        self->base_round_trip_us = ended->min_round_trip_us;
    memmove(self->periods + 1, self->periods, sizeof self->periods - sizeof *ended);
    self->periods[0] = *ended;
    self->period_count += self->period_count < CONGESTION_PERIODS;
    self->period_start_us = now_us;
    *ended = (link_period){ 0 };
    return true;
}

void congestion_update(congestion *self, uint32_t now_us, double max_rate)
{
    if (!end_period(self, now_us))
        return;
    if (self->phase == CONGESTION_BACKING_OFF)
        judge_back_off(self, now_us);
    else if (self->phase == CONGESTION_PROBING)
        probe(self, now_us, max_rate);
    else if (has_heavy_loss(self) || has_queue(self, LONG_QUEUE))
        back_off(self, now_us);
    else if (loss_in(sum_periods(self, 0, CONGESTION_PERIODS)) <= self->usual_loss + HEAVY_LOSS)
        learn_usual_loss(self);
}
