/* Fits straight trajectories to one moving number, so that each lasts as long as it can without
 * straying by more than the precision. Everything here is counted in steps of that precision. */
#ifndef SERVER_REPLICATION_FIT_H
#define SERVER_REPLICATION_FIT_H

#include "protocol/codec/leaf.h"

/* What the last few ticks showed of the truth. */
typedef struct fit {
    double value;
    float velocity, acceleration;
    uint8_t surprises; /* rises while the velocity jumps about */
    bool has_velocity;
    bool curving; /* the acceleration is steady enough to count on */
} fit;

/* For a trajectory that is at rest on `value`. */
fit fit_start(const leaf *self, double value);

/* Takes the value of a new tick, after `skipped` ticks on which it stood still. True if the
 * trajectory, whose value is now `predicted`, has strayed. */
bool fit_observe(fit *state, const leaf *self, double value, uint64_t skipped, uint64_t predicted);

/* For a new version, whose `words` are the old trajectory moved on to its tick. Replaces one that
 * has strayed or soon will, since sharing a version is cheaper than needing another. */
void fit_update(const fit *state, const leaf *self, uint64_t *words);

#endif
