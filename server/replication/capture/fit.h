/* Fits straight trajectories to one moving number, so that each lasts as long as possible before
 * its error exceeds the precision. The unit of every value here is one step of that precision. */
#ifndef SERVER_REPLICATION_CAPTURE_FIT_H
#define SERVER_REPLICATION_CAPTURE_FIT_H

#include "protocol/codec/leaf.h"

/* What fitting needs to know of a field, worked out once. */
typedef struct fit_field {
    const leaf *described;
    double steps_per_unit;
    double turn;      /* zero unless it is an angle */
    double half_turn; /* infinite unless it is an angle */
    double rounding;  /* times a value, at least half the gap to the next value of its type */
} fit_field;

fit_field fit_field_of(const leaf *described);

/* The true value's motion over the last few ticks. */
typedef struct fit {
    double value;
    float velocity, acceleration;
    float jerk;         /* how much the acceleration changed, as a magnitude */
    uint8_t bent_ticks; /* a bit for each recent tick, newest lowest: the velocity changed */
    bool has_velocity;
    bool curving; /* the acceleration is steady enough to extrapolate */
} fit;

/* For a trajectory that is at rest on `value`. */
fit fit_start(const fit_field *field, double value);

/* Observes a new tick's value, after `skipped` ticks without a change. Returns true if the
 * trajectory, whose value is now `predicted`, is outside the tolerance. */
bool fit_observe(fit *state, const fit_field *field, double value, uint64_t skipped,
                 uint64_t predicted);

/* Refits the trajectory in `words`, which is already advanced to the new version's tick, if it is
 * outside the tolerance or soon will be: that is cheaper than another version later. A
 * point is a trajectory with no rate. */
void fit_update(const fit *state, const fit_field *field, bool as_point, uint64_t *words);

#endif
