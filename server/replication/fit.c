#include "server/replication/fit.h"

#include <math.h>

#define PARTS_PER_STEP (1 << TRAJECTORY_STEP_BITS)
#define COARSE_PER_STEP (1 << (TRAJECTORY_STEP_BITS - TRAJECTORY_COARSE_BITS))

#define TOLERANCE 0.98
#define CHORD_PEAK 0.85 /* the share of the tolerance that a chord uses; the rest is for safety */
#define SOON_TICKS 3.0  /* a curve that needs a refit within this time is refitted early */
#define MAX_RATE 0x1p31 /* faster than this is a jump, not motion */

enum { ERRATIC = 3, MAX_IRREGULARITY = 6, TICKS_TO_SETTLE = 8 };

/* For an angle, the shorter way around the circle. */
static double difference(const leaf *self, double to, double from)
{
    double direct = to - from;
    if (!self->is_angle)
        return direct;
    double turn = LEAF_TURN * self->range.real.steps_per_unit;
    return fabs(direct) <= turn / 2 ? direct : direct - turn * (double)leaf_round(direct / turn);
}

/* An upper bound on half the gap between neighbouring values of the field's type. */
static double rounding(const leaf *self, double value)
{
    return fabs(value) * (self->type == TW_F32 ? 0x1p-24 : 0x1p-50);
}

/* The client also rounds to the field's type. Half a step is safe however coarse that type is. */
static double tolerance(const leaf *self, double value)
{
    double left = TOLERANCE - rounding(self, value);
    return left > 0.5 ? left : 0.5;
}

static double error_of(const fit *state, const leaf *self, uint64_t predicted)
{
    return difference(self, (double)(int64_t)predicted / PARTS_PER_STEP, state->value);
}

fit fit_start(const leaf *self, double value)
{
    return (fit){ .value = value * self->range.real.steps_per_unit };
}

static void update_motion(fit *state, const leaf *self, double value)
{
    float velocity = (float)difference(self, value, state->value);
    float acceleration = state->has_velocity ? velocity - state->velocity : 0;
    float size = fabsf(acceleration);
    float noise = (float)(2 * rounding(self, value)) + fabsf(velocity) * 0x1p-20F;
    bool steady = fabsf(acceleration - state->acceleration) <= size / 2 + 0.1F;

    state->curving = steady & (size > noise);
    /* An erratic value needs several steady ticks before it gets a rate again. */
    if (size <= 1 || steady)
        state->irregularity =
            state->irregularity >= ERRATIC ? state->irregularity - 1 : state->irregularity / 2;
    else if (state->irregularity < MAX_IRREGULARITY)
        state->irregularity++;
    state->value = value;
    state->velocity = velocity;
    state->acceleration = acceleration;
    state->has_velocity = true;
}

bool fit_observe(fit *state, const leaf *self, double value, uint64_t skipped, uint64_t predicted)
{
    /* Private writes can decide which ticks were skipped, so the result must not depend on that. */
    for (uint64_t i = 0; i < skipped && i < TICKS_TO_SETTLE; i++)
        update_motion(state, self, state->value);
    update_motion(state, self, value * self->range.real.steps_per_unit);
    return fabs(error_of(state, self, predicted)) > tolerance(self, state->value);
}

static void restart(const fit *state, const leaf *self, double rate, uint64_t *words)
{
    int64_t steps = leaf_round(difference(self, state->value, 0));
    words[TRAJECTORY_VALUE] = (uint64_t)steps * PARTS_PER_STEP;
    words[TRAJECTORY_RATE] = (uint64_t)leaf_round(rate * PARTS_PER_STEP);
}

/* Under steady acceleration the error of a straight line is a parabola. A tangent wastes most of
 * the tolerance. A chord whose error peaks at the tolerance lasts up to three times as long. It
 * starts where the old line was one tick ago, so only its rate needs to be sent. */
static void fit_chord(const fit *state, double error_before, double allowed, uint64_t *words)
{
    double side = state->acceleration > 0 ? 1 : -1;
    double space = CHORD_PEAK * allowed - side * error_before;
    double lead = space > 0 ? sqrt(2 * fabsf(state->acceleration) * space) : 0;
    double rate = state->velocity - state->acceleration / 2 + side * lead;

    int64_t coarse = leaf_round(rate * COARSE_PER_STEP);
    if (fabs(error_before + (double)coarse / COARSE_PER_STEP - state->velocity) > allowed)
        coarse = leaf_round((state->velocity - error_before) * COARSE_PER_STEP);

    uint64_t new_rate = (uint64_t)coarse << TRAJECTORY_COARSE_BITS;
    words[TRAJECTORY_VALUE] += new_rate - words[TRAJECTORY_RATE];
    words[TRAJECTORY_RATE] = new_rate;
}

void fit_update(const fit *state, const leaf *self, uint64_t *words)
{
    double allowed = tolerance(self, state->value);
    double error = error_of(state, self, words[TRAJECTORY_VALUE]);
    double gain = (double)(int64_t)words[TRAJECTORY_RATE] / PARTS_PER_STEP - state->velocity;
    double error_soon = error + SOON_TICKS * (gain - state->acceleration * (SOON_TICKS + 1) / 2);
    if (fabs(error) <= allowed && !(state->curving && fabs(error_soon) > allowed))
        return;

    if (state->irregularity >= ERRATIC || fabsf(state->velocity) > MAX_RATE) {
        restart(state, self, 0, words); /* No rate would last, and zero is the cheapest. */
        return;
    }
    if (state->curving && state->velocity != 0) {
        uint64_t chord[] = { words[TRAJECTORY_VALUE], words[TRAJECTORY_RATE] };
        fit_chord(state, error - gain, allowed, chord);
        if (fabs(error_of(state, self, chord[TRAJECTORY_VALUE])) <= allowed) {
            memcpy(words, chord, sizeof chord);
            return;
        }
    }
    restart(state, self, state->velocity, words);
}
