#include "server/replication/capture/fit.h"

#include <float.h>
#include <math.h>

#define PARTS_PER_STEP (1 << TRAJECTORY_STEP_BITS)
#define COARSE_PER_STEP (1 << (TRAJECTORY_STEP_BITS - TRAJECTORY_COARSE_BITS))

#define TOLERANCE 0.998
#define CHORD_PEAK 0.8  /* the share of the tolerance that a chord uses; the rest is for safety */
#define SOON_TICKS 3.0  /* a curve that needs a refit within this time is refitted early */
#define MAX_RATE 0x1p31 /* faster than this is a jump, not motion */

#define STRAIGHT 0.01F /* an acceleration below this does not bend a line */

#define MAX_BEND_ERROR 0.5 /* no worse than rounding to a step */

enum {
    SUDDEN_TICKS = 2,
    TICKS_TO_SETTLE = 10, /* without a change, until all of a fit but its value is zero */
};

fit_field fit_field_of(const leaf *described)
{
    double steps_per_unit = described->range.real.steps_per_unit;
    double turn = described->is_angle ? LEAF_TURN * steps_per_unit : 0;
    return (fit_field){ .described = described,
                        .steps_per_unit = steps_per_unit,
                        .turn = turn,
                        .half_turn = described->is_angle ? turn / 2 : INFINITY,
                        .rounding = described->type == TW_F32 ? 0x1p-24 : 0x1p-50 };
}

/* For an angle, the shorter way around the circle. */
static double difference(const fit_field *field, double to, double from)
{
    double direct = to - from;
    if (fabs(direct) > field->half_turn)
        return direct - field->turn * (double)leaf_round(direct / field->turn);
    return direct;
}

/* For floats that are almost a step apart, or more. The true value is such a float too, so the
 * client's is a whole number of gaps from it, except near a power of two, where the gap changes.
 * Half a step is safe however coarse the type is. */
static double tolerance_far_out(const leaf *self, double value)
{
    double step = self->range.real.step;
    int exponent = ilogb((fabs(value) + 1) * step);
    if (self->type != TW_F32 || self->is_angle || exponent != ilogb((fabs(value) - 1) * step))
        return 0.5;
    double gap = ldexp(FLT_EPSILON, exponent) / step;
    return fmin(fmax((floor(TOLERANCE / gap) + 0.49) * gap, 0.5), TOLERANCE);
}

/* The client also rounds to the field's type, which must not take it beyond one step either. An
 * angle may be wrapped to nearly a whole turn first. */
static inline double tolerance(const fit_field *field, double value)
{
    double left = TOLERANCE - (fabs(value) + field->turn) * field->rounding;
    return left > 0.9 ? left : fmax(left, tolerance_far_out(field->described, value));
}

static double error_of(const fit *state, const fit_field *field, uint64_t predicted)
{
    return difference(field, (double)(int64_t)predicted / PARTS_PER_STEP, state->value);
}

fit fit_start(const fit_field *field, double value)
{
    return (fit){ .value = value * field->steps_per_unit };
}

static inline void update_motion(fit *state, const fit_field *field, double value)
{
    float velocity = (float)difference(field, value, state->value);
    float acceleration = state->has_velocity ? velocity - state->velocity : 0;
    float size = fabsf(acceleration);
    float noise = (float)(2 * fabs(value) * field->rounding) + fabsf(velocity) * 0x1p-20F;
    float jerk = fabsf(acceleration - state->acceleration);

    state->curving = (jerk <= size / 2 + 0.1F) & (size > noise);
    state->bent_ticks = (uint8_t)(state->bent_ticks << 1 | (size > STRAIGHT + noise));
    state->jerk = jerk;
    state->value = value;
    state->velocity = velocity;
    state->acceleration = acceleration;
    state->has_velocity = true;
}

bool fit_observe(fit *state, const fit_field *field, double value, uint64_t skipped,
                 uint64_t predicted)
{
    /* Private writes can decide which ticks were skipped, so the result must not depend on that. */
    for (uint64_t i = 0; i < skipped && i < TICKS_TO_SETTLE; i++)
        update_motion(state, field, state->value);
    update_motion(state, field, value * field->steps_per_unit);
    return fabs(error_of(state, field, predicted)) > tolerance(field, state->value);
}

static void restart(const fit *state, const fit_field *field, int64_t rate, uint64_t *words)
{
    int64_t steps = leaf_round(difference(field, state->value, 0));
    words[TRAJECTORY_VALUE] = (uint64_t)steps * PARTS_PER_STEP;
    words[TRAJECTORY_RATE] = (uint64_t)rate;
}

/* A point has no rate. An even step costs a bit less, and is nearly always close enough. */
static void fit_point(const fit *state, const fit_field *field, double allowed, uint64_t *words)
{
    uint64_t even =
        (uint64_t)leaf_round(difference(field, state->value, 0) / 2) * 2 * PARTS_PER_STEP;
    restart(state, field, 0, words);
    if (fabs(error_of(state, field, even)) <= allowed)
        words[TRAJECTORY_VALUE] = even;
}

/* A line that starts where the old one was a tick ago is cheaper, as only its rate is sent. */
static void bend(uint64_t *words, uint64_t rate)
{
    words[TRAJECTORY_VALUE] += rate - words[TRAJECTORY_RATE];
    words[TRAJECTORY_RATE] = rate;
}

/* Under steady acceleration the error of a straight line is a parabola. A tangent wastes most of
 * the tolerance. A chord whose error peaks at the tolerance lasts up to three times as long. */
static void fit_chord(const fit *state, double error_before, double allowed, uint64_t *words)
{
    double side = state->acceleration > 0 ? 1 : -1;
    double space = CHORD_PEAK * allowed - side * error_before;
    double lead = space > 0 ? sqrt(2 * fabsf(state->acceleration) * space) : 0;
    double rate = state->velocity - state->acceleration / 2 + side * lead;

    int64_t coarse = leaf_round(rate * COARSE_PER_STEP);
    if (fabs(error_before + (double)coarse / COARSE_PER_STEP - state->velocity) > allowed)
        coarse = leaf_round((state->velocity - error_before) * COARSE_PER_STEP);

    bend(words, (uint64_t)coarse << TRAJECTORY_COARSE_BITS);
}

/* A fine rate costs five bits more, which only a long line repays. So it is for a value that moves
 * straight, or did until a sudden change. */
static void fit_tangent(const fit *state, const fit_field *field, double error_before,
                        uint64_t *words)
{
    bool lasts = !(state->bent_ticks & 1) || state->bent_ticks < 1 << SUDDEN_TICKS;
    int64_t rate =
        lasts ? leaf_round(state->velocity * PARTS_PER_STEP)
              : leaf_round(state->velocity * COARSE_PER_STEP) * (1 << TRAJECTORY_COARSE_BITS);
    double error = error_before + (double)rate / PARTS_PER_STEP - state->velocity;
    if (rate != 0 && fabs(error) <= MAX_BEND_ERROR)
        bend(words, (uint64_t)rate);
    else
        restart(state, field, rate, words);
}

void fit_update(const fit *state, const fit_field *field, bool as_point, uint64_t *words)
{
    double allowed = tolerance(field, state->value);
    double error = error_of(state, field, words[TRAJECTORY_VALUE]);
    if (as_point || fabsf(state->velocity) > MAX_RATE) {
        if (fabs(error) > allowed)
            fit_point(state, field, allowed, words);
        return;
    }

    double gain = (double)(int64_t)words[TRAJECTORY_RATE] / PARTS_PER_STEP - state->velocity;
    double error_soon = error + SOON_TICKS * (gain - state->acceleration * (SOON_TICKS + 1) / 2);
    if (fabs(error) <= allowed && !(state->curving && fabs(error_soon) > allowed))
        return;
    if (state->curving && state->velocity != 0) {
        uint64_t chord[] = { words[TRAJECTORY_VALUE], words[TRAJECTORY_RATE] };
        fit_chord(state, error - gain, allowed, chord);
        if (fabs(error_of(state, field, chord[TRAJECTORY_VALUE])) <= allowed) {
            memcpy(words, chord, sizeof chord);
            return;
        }
    }
    fit_tangent(state, field, error - gain, words);
}
