/* Decides whether an entity's trajectories are fitted as lines, or as points with no rate.
 *
 * Points need a small record on every tick of motion. A line needs a larger one, and only when it
 * ends. The policy keeps a running balance of what lines have saved, or would have. */
#ifndef SERVER_REPLICATION_CAPTURE_FIT_POLICY_H
#define SERVER_REPLICATION_CAPTURE_FIT_POLICY_H

#include "server/replication/capture/fit.h"

enum { FIT_POLICY_MAX_BALANCE = 120 };

typedef struct fit_policy {
    int8_t balance;        /* in eighths of a record of points */
    uint8_t stepped_ticks; /* a bit for each recent tick, newest lowest: another field changed */
} fit_policy;

/* What happened to an entity on one tick. */
typedef struct fit_tick {
    uint32_t skipped; /* ticks before it on which nothing changed */
    bool refitted;    /* a trajectory was outside its tolerance */
    bool stepped;     /* a field that is not a trajectory changed */
} fit_tick;

fit_policy fit_policy_start(void);

void fit_policy_weigh(fit_policy *self, const fit *fits, uint32_t count, bool refitted);

/* Call after the entity's `count` fits have observed the tick. */
static inline void fit_policy_update(fit_policy *self, const fit *fits, uint32_t count,
                                     fit_tick tick)
{
    self->stepped_ticks =
        (uint8_t)((tick.skipped < 8 ? self->stepped_ticks << tick.skipped << 1 : 0) | tick.stepped);
    if (self->balance < FIT_POLICY_MAX_BALANCE || tick.refitted)
        fit_policy_weigh(self, fits, count, tick.refitted);
}

static inline bool fit_policy_wants_points(fit_policy self)
{
    return self.balance < 0;
}

#endif
