#include "client_lib/core/clock.h"

#include "protocol/wire/wire.h"

#include <math.h>

/* In seconds. */
#define FILTER_TIME 0.5
#define SLEW_TIME 0.25
#define OUTLIER 0.25
#define MIN_MARGIN 0.002
#define MAX_INPUT_OVERRUN 0.4 /* while the server is silent */
#define MAX_LEAD 1.25         /* plus the overrun, less than the input history holds */
#define MAX_SEND_DELAY 0.1
#define MAX_EXTRA_LEAD 0.2
#define EXTRA_LEAD_DECAY_TIME 10.0

#define JITTER_MARGIN 2.5   /* in mean deviations */
#define INITIAL_LOSS 0.02   /* assumed until it is measured */
#define BRIDGED_LOSS 0.005  /* above this, the render delay covers one lost snapshot */
#define MISSED_INPUTS 0.002 /* the fraction of inputs that packet loss may cost */

enum { OUTLIERS_TO_ACCEPT = 3, LOSS_SAMPLES = 200, MAX_REPEATS = 4 };

tick_clock clock_start(uint32_t tick_rate, uint64_t tick)
{
    return (tick_clock){ .tick_rate = tick_rate,
                         .snapshot_interval = 1,
                         .speed = 1,
                         .newest_tick = tick,
                         .loss = INITIAL_LOSS,
                         .render_tick = (double)tick,
                         .input_tick = (double)tick };
}

void clock_reset_estimates(tick_clock *self, uint32_t snapshot_interval)
{
    self->samples = self->outliers = self->echoes = 0;
    self->snapshot_interval = snapshot_interval;
    self->server_idle = false;
}

static double ticks_in(const tick_clock *self, double seconds)
{
    return seconds * self->tick_rate * self->speed;
}

static double snapshot_tick_at(const tick_clock *self, double time)
{
    return self->snapshot_tick + ticks_in(self, time - self->sampled_at);
}

static void ping_faster(tick_clock *self)
{
    self->fast_ping_until = self->now + FILTER_TIME;
}

/* An alpha-beta filter, critically damped. It starts as a plain mean. */
void clock_sample_snapshot(tick_clock *self, uint64_t tick, double arrived_at)
{
    self->newest_tick = tick;
    double residual = ((double)tick - snapshot_tick_at(self, arrived_at)) / self->tick_rate;
    bool outlier = fabs(residual) > OUTLIER + 1 / self->tick_rate;
    self->outliers = outlier ? self->outliers + 1 : 0;
    if (!self->samples || self->outliers >= OUTLIERS_TO_ACCEPT) {
        self->snapshot_tick = (double)tick;
        self->sampled_at = arrived_at;
        self->samples = 1;
        self->outliers = 0;
        ping_faster(self);
        return;
    }
    if (outlier)
        return;

    double gain = fmin((arrived_at - self->sampled_at) / FILTER_TIME, 0.5);
    double mean_gain = 1.0 / ++self->samples;
    self->snapshot_tick =
        snapshot_tick_at(self, arrived_at) + fmax(gain, mean_gain) * residual * self->tick_rate;
    self->sampled_at = arrived_at;
    self->speed = fmin(fmax(self->speed + gain * residual / (4 * FILTER_TIME), 0.25), 2);
    self->jitter += fmax(gain / 2, mean_gain) * (fabs(residual) - self->jitter);
}

void clock_sample_round_trip(tick_clock *self, double round_trip, bool inputs_were_late)
{
    double residual = round_trip - self->round_trip;
    /* A single slow echo may come from a pause of the server, and not from the network. */
    self->slow_echoes = self->echoes && residual > OUTLIER ? self->slow_echoes + 1 : 0;
    if (self->slow_echoes && self->slow_echoes < OUTLIERS_TO_ACCEPT) {
        ping_faster(self);
        return;
    }
    if (inputs_were_late || fabs(residual) > 0.02 + 2 * JITTER_MARGIN * self->round_trip_jitter)
        ping_faster(self);
    if (self->echoes++)
        self->round_trip_jitter += (fabs(residual) - self->round_trip_jitter) / 8;
    self->round_trip += residual / fmin(self->echoes, 4);
    if (inputs_were_late)
        self->extra_lead = fmin(self->extra_lead + 0.25 / self->tick_rate, MAX_EXTRA_LEAD);
}

void clock_sample_loss(tick_clock *self, uint64_t received, uint64_t lost)
{
    double count = (double)(received + lost);
    if (count > 0)
        self->loss += ((double)lost / count - self->loss) * count / (count + LOSS_SAMPLES);
}

/* A program that polls once a frame, and not when inputs are due, can be a whole frame late. */
void clock_sample_send_delay(tick_clock *self, uint64_t tick)
{
    double late = (self->input_tick - (double)tick) / ticks_in(self, 1);
    self->send_delay = fmax(self->send_delay,
                            fmin(late > MIN_MARGIN ? self->poll_interval : late, MAX_SEND_DELAY));
}

double clock_render_delay(const tick_clock *self)
{
    double ticks = self->snapshot_interval * (self->loss > BRIDGED_LOSS ? 2 : 1);
    return ticks / ticks_in(self, 1) + JITTER_MARGIN * self->jitter + MIN_MARGIN;
}

/* Each client packet repeats earlier inputs, so each tick of lead is another chance to arrive. */
double clock_input_lead(const tick_clock *self)
{
    uint32_t repeats = 0;
    for (double missed = self->loss; missed > MISSED_INPUTS && repeats < MAX_REPEATS; repeats++)
        missed *= self->loss;
    double jitter = fmax(self->jitter, self->round_trip_jitter);
    return fmin(self->round_trip + JITTER_MARGIN * jitter + repeats / ticks_in(self, 1) +
                    self->send_delay + self->extra_lead + MIN_MARGIN,
                MAX_LEAD);
}

/* Moves `time` on by `elapsed` and gradually towards `target`, but never back or past `limit`. */
static double slew(const tick_clock *self, double time, double target, double limit, double elapsed)
{
    double next = time + ticks_in(self, elapsed);
    bool far_behind = target - next > OUTLIER * self->tick_rate;
    next += (target - next) * (far_behind ? 1 : -expm1(-elapsed / SLEW_TIME));
    return fmax(fmin(next, limit), time);
}

void clock_advance(tick_clock *self, double now)
{
    double elapsed = fmax(now - self->now, 0);
    self->now = now;
    self->poll_interval = elapsed;
    if (!self->samples)
        return;
    self->send_delay *= exp(-elapsed / (4 * FILTER_TIME));
    self->extra_lead *= exp(-elapsed / EXTRA_LEAD_DECAY_TIME);

    double snapshot_tick = snapshot_tick_at(self, now);
    /* An idle server's silence says that nothing has changed, so it counts as newer ticks. */
    double newest = (double)self->newest_tick +
                    (self->server_idle ? WIRE_IDLE_GAP_MS * self->tick_rate / 1000 : 0);
    double lead = fmin(ticks_in(self, clock_input_lead(self)), MAX_LEAD * self->tick_rate);
    self->render_tick =
        slew(self, self->render_tick, snapshot_tick - ticks_in(self, clock_render_delay(self)),
             newest + CLOCK_MAX_EXTRAPOLATION * self->tick_rate, elapsed);

    /* Late inputs are useless, so when the snapshot time jumps, the input time jumps with it. */
    double before = self->input_tick, start = before;
    if (self->samples == 1)
        start = fmax(before, fmin(snapshot_tick, newest + self->snapshot_interval) + lead -
                                 ticks_in(self, elapsed));
    self->input_tick = slew(
        self, start, snapshot_tick + lead,
        newest + self->snapshot_interval + lead + MAX_INPUT_OVERRUN * self->tick_rate, elapsed);
    if (elapsed > 0)
        self->input_stalled = self->input_tick - before < ticks_in(self, elapsed) / 2;
}

double clock_input_due(const tick_clock *self, uint64_t tick)
{
    if (!self->samples || self->input_stalled)
        return INFINITY;
    return self->now + ((double)tick - self->input_tick) / ticks_in(self, 1) + MIN_MARGIN / 2;
}
