#include "client_lib/core/clock.h"

#include <math.h>

/* In seconds. */
#define FILTER_TIME 0.5
#define SLEW_TIME 0.25
#define OUTLIER 0.25
#define LEAST_MARGIN 0.002
#define MAX_INPUT_OVERRUN 0.4 /* while the server is silent */
#define MAX_LEAD 1.25         /* with the overrun, under what `inputs` holds */
#define MAX_LATENESS 0.1
#define MAX_CAUTION 0.2
#define CALMING_TIME 10.0

#define JITTER_MARGIN 2.5   /* in mean deviations */
#define FIRST_LOSS 0.02     /* assumed until it is measured */
#define BRIDGED_LOSS 0.005  /* above this, drawing waits out one lost snapshot */
#define MISSED_INPUTS 0.002 /* the share that loss alone may cost */

enum { OUTLIERS_TO_BELIEVE = 3, LOSS_SAMPLES = 200, MAX_REPEATS = 4 };

tick_clock clock_start(uint32_t tick_rate, uint64_t tick)
{
    return (tick_clock){ .rate = tick_rate,
                         .speed = 1,
                         .newest_tick = tick,
                         .loss = FIRST_LOSS,
                         .drawn = (double)tick,
                         .input = (double)tick };
}

void clock_doubt(tick_clock *self)
{
    self->samples = self->outliers = self->echoes = 0;
}

static double ticks_in(const tick_clock *self, double seconds)
{
    return seconds * self->rate * self->speed;
}

static double heard_by(const tick_clock *self, double time)
{
    return self->heard + ticks_in(self, time - self->heard_at);
}

static void hurry(tick_clock *self)
{
    self->hurry_until = self->now + FILTER_TIME;
}

/* An alpha-beta filter, critically damped. It starts as a plain mean. */
void clock_hear(tick_clock *self, uint64_t tick, double at)
{
    self->newest_tick = tick;
    double miss = ((double)tick - heard_by(self, at)) / self->rate;
    bool outlier = fabs(miss) > OUTLIER + 1 / self->rate;
    self->outliers = outlier ? self->outliers + 1 : 0;
    if (!self->samples || self->outliers >= OUTLIERS_TO_BELIEVE) {
        self->heard = (double)tick;
        self->heard_at = at;
        self->samples = 1;
        self->outliers = 0;
        hurry(self);
        return;
    }
    if (outlier)
        return;

    double share = fmin((at - self->heard_at) / FILTER_TIME, 0.5);
    double first_share = 1.0 / ++self->samples;
    self->heard = heard_by(self, at) + fmax(share, first_share) * miss * self->rate;
    self->heard_at = at;
    self->speed = fmin(fmax(self->speed + share * miss / (4 * FILTER_TIME), 0.25), 2);
    self->jitter += fmax(share / 2, first_share) * (fabs(miss) - self->jitter);
}

void clock_guess_round_trip(tick_clock *self, double round_trip)
{
    self->round_trip = round_trip;
}

void clock_take_echo(tick_clock *self, double round_trip, bool inputs_were_late)
{
    double miss = round_trip - self->round_trip;
    /* One ping that sat out a pause of the server's says nothing of the link. */
    self->slow_echoes = self->echoes && miss > OUTLIER ? self->slow_echoes + 1 : 0;
    if (self->slow_echoes && self->slow_echoes < OUTLIERS_TO_BELIEVE) {
        hurry(self);
        return;
    }
    if (inputs_were_late || fabs(miss) > 0.02 + 2 * JITTER_MARGIN * self->round_trip_jitter)
        hurry(self);
    if (self->echoes++)
        self->round_trip_jitter += (fabs(miss) - self->round_trip_jitter) / 8;
    self->round_trip += miss / fmin(self->echoes, 4);
    if (inputs_were_late)
        self->caution = fmin(self->caution + 0.25 / self->rate, MAX_CAUTION);
}

void clock_count_snapshots(tick_clock *self, uint64_t received, uint64_t lost)
{
    double count = (double)(received + lost);
    if (count > 0)
        self->loss += ((double)lost / count - self->loss) * count / (count + LOSS_SAMPLES);
}

/* A program that polls by its frames, not when it is asked to, may next be a whole frame late. */
void clock_note_sent(tick_clock *self, uint64_t tick)
{
    double late = (self->input - (double)tick) / ticks_in(self, 1);
    self->lateness =
        fmax(self->lateness, fmin(late > LEAST_MARGIN ? self->frame : late, MAX_LATENESS));
}

double clock_delay(const tick_clock *self)
{
    double ticks = self->loss > BRIDGED_LOSS ? 2 : 1;
    return ticks / ticks_in(self, 1) + JITTER_MARGIN * self->jitter + LEAST_MARGIN;
}

/* Each report repeats the inputs before it, so each tick of lead is another chance to arrive. */
double clock_lead(const tick_clock *self)
{
    uint32_t repeats = 0;
    for (double missed = self->loss; missed > MISSED_INPUTS && repeats < MAX_REPEATS; repeats++)
        missed *= self->loss;
    double jitter = fmax(self->jitter, self->round_trip_jitter);
    return fmin(self->round_trip + JITTER_MARGIN * jitter + repeats / ticks_in(self, 1) +
                    self->lateness + self->caution + LEAST_MARGIN,
                MAX_LEAD);
}

static double slew(const tick_clock *self, double time, double target, double limit, double elapsed)
{
    double next = time + ticks_in(self, elapsed);
    bool far_behind = target - next > OUTLIER * self->rate;
    next += (target - next) * (far_behind ? 1 : -expm1(-elapsed / SLEW_TIME));
    return fmax(fmin(next, limit), time);
}

void clock_advance(tick_clock *self, double now)
{
    double elapsed = fmax(now - self->now, 0);
    self->now = now;
    self->frame = elapsed;
    if (!self->samples)
        return;
    self->lateness *= exp(-elapsed / (4 * FILTER_TIME));
    self->caution *= exp(-elapsed / CALMING_TIME);

    double heard = heard_by(self, now);
    double newest = (double)self->newest_tick;
    double lead = fmin(ticks_in(self, clock_lead(self)), MAX_LEAD * self->rate);
    self->drawn = slew(self, self->drawn, heard - ticks_in(self, clock_delay(self)),
                       newest + CLOCK_MAX_EXTRAPOLATION * self->rate, elapsed);

    /* Inputs that trail their target are of no use, so after a jump that clock does not slew. */
    double before = self->input;
    self->input = slew(self,
                       self->samples == 1
                           ? fmax(before, fmin(heard, newest + 1) + lead - ticks_in(self, elapsed))
                           : before,
                       heard + lead, newest + 1 + lead + MAX_INPUT_OVERRUN * self->rate, elapsed);
    self->input_waits =
        elapsed > 0 ? self->input - before < ticks_in(self, elapsed) / 2 : self->input_waits;
}

double clock_input_due(const tick_clock *self, uint64_t tick)
{
    if (!self->samples || self->input_waits)
        return INFINITY;
    return self->now + ((double)tick - self->input) / ticks_in(self, 1) + LEAST_MARGIN / 2;
}
