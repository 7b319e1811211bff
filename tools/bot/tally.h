/* Amounts that only grow as clients play, so that any stretch of a run is one less another. */
#ifndef TOOLS_BOT_TALLY_H
#define TOOLS_BOT_TALLY_H

#include <math.h>

typedef enum tally_amount {
    TALLY_SECONDS,
    TALLY_TICKS,
    TALLY_DOWN_BYTES,
    TALLY_UP_BYTES,
    TALLY_SNAPSHOTS,
    TALLY_LOST_SNAPSHOTS,
    TALLY_INPUTS,
    TALLY_LATE_INPUTS,
    TALLY_AMOUNTS
} tally_amount;

typedef struct tally {
    double of[TALLY_AMOUNTS];
} tally;

static inline tally tally_plus(tally a, tally b)
{
    for (int i = 0; i < TALLY_AMOUNTS; i++)
        a.of[i] += b.of[i];
    return a;
}

/* Never below zero, though a snapshot that was counted as lost may still turn up. */
static inline tally tally_since(tally now, tally then)
{
    for (int i = 0; i < TALLY_AMOUNTS; i++)
        now.of[i] = fmax(now.of[i] - then.of[i], 0);
    return now;
}

/* Each is NAN if there is nothing to divide by. */

static inline double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

static inline double tally_rate(const tally *self, tally_amount amount)
{
    return ratio(self->of[amount], self->of[TALLY_SECONDS]);
}

static inline double tally_loss_percent(const tally *self)
{
    double lost = self->of[TALLY_LOST_SNAPSHOTS];
    return ratio(100 * lost, lost + self->of[TALLY_SNAPSHOTS]);
}

static inline double tally_late_percent(const tally *self)
{
    double late = self->of[TALLY_LATE_INPUTS]; /* with those that a starved client never sent */
    return ratio(100 * late, fmax(late, self->of[TALLY_INPUTS]));
}

#endif
