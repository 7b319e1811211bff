/* Counters that only grow. Subtracting two readings gives the counts for the time between them. */
#ifndef TOOLS_BOT_PLAYER_COUNTERS_H
#define TOOLS_BOT_PLAYER_COUNTERS_H

#include <math.h>

typedef enum counter_id {
    COUNTER_SECONDS,
    COUNTER_TICKS,
    COUNTER_DOWN_BYTES,
    COUNTER_UP_BYTES,
    COUNTER_SNAPSHOTS,
    COUNTER_LOST_SNAPSHOTS,
    COUNTER_INPUTS,
    COUNTER_LATE_INPUTS,
    COUNTER_COUNT
} counter_id;

typedef struct counters {
    double of[COUNTER_COUNT];
} counters;

static inline counters counters_plus(counters a, counters b)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        a.of[i] += b.of[i];
    return a;
}

/* Clamped at zero, because a snapshot that was counted as lost may still arrive. */
static inline counters counters_since(counters now, counters then)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        now.of[i] = fmax(now.of[i] - then.of[i], 0);
    return now;
}

/* Each of these returns NAN if its divisor is zero. */

static inline double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

static inline double counters_rate(const counters *self, counter_id amount)
{
    return ratio(self->of[amount], self->of[COUNTER_SECONDS]);
}

static inline double counters_loss_percent(const counters *self)
{
    double lost = self->of[COUNTER_LOST_SNAPSHOTS];
    return ratio(100 * lost, lost + self->of[COUNTER_SNAPSHOTS]);
}

static inline double counters_late_percent(const counters *self)
{
    double late = self->of[COUNTER_LATE_INPUTS]; /* includes inputs that were never sent */
    return ratio(100 * late, fmax(late, self->of[COUNTER_INPUTS]));
}

#endif
