/* The client's three times, in ticks. The snapshot time is the tick whose snapshot is due now; a
 * filter follows clock drift and changes of latency. The render time runs far enough behind it that
 * the next snapshot has arrived. The input time runs far enough ahead that inputs reach the server
 * before their tick. Those two never go back: they speed up and slow down. */
#ifndef CLIENT_LIB_CORE_CLOCK_H
#define CLIENT_LIB_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define CLOCK_MAX_EXTRAPOLATION 0.25 /* seconds past the newest tick */

/* Times and durations are in the client's seconds, unless their name says ticks. */
typedef struct tick_clock {
    double tick_rate;
    double snapshot_interval; /* in ticks */
    bool server_idle;         /* the next snapshot may take up to WIRE_IDLE_GAP_MS */
    double speed;             /* the server's seconds in one of the client's */
    double now;

    uint64_t newest_tick;
    double snapshot_tick, sampled_at; /* the snapshot time, as of the last sample */
    double jitter;
    uint32_t samples, outliers;

    double round_trip, round_trip_jitter; /* the first echo replaces any earlier estimate */
    uint32_t echoes, slow_echoes;
    double fast_ping_until; /* until then, every client packet carries a ping */

    double loss;          /* the fraction of snapshots */
    double poll_interval; /* between the last two polls */
    double send_delay;    /* from when an input is due to the poll that sends it */
    double extra_lead;    /* grows when inputs still arrive late */

    double render_tick, input_tick;
    bool input_stalled; /* until the server catches up */
} tick_clock;

tick_clock clock_start(uint32_t tick_rate, uint64_t tick);

/* For a new connection, whose latency may be quite different. */
void clock_reset_estimates(tick_clock *self, uint32_t snapshot_interval);

/* For the first snapshot of each new tick. */
void clock_sample_snapshot(tick_clock *self, uint64_t tick, double arrived_at);
void clock_sample_round_trip(tick_clock *self, double round_trip, bool inputs_were_late);
void clock_sample_loss(tick_clock *self, uint64_t received, uint64_t lost);

/* Call when the input for `tick` is sent. */
void clock_sample_send_delay(tick_clock *self, uint64_t tick);

void clock_advance(tick_clock *self, double now);

/* When the input for this tick is due; infinite if that is not known. */
double clock_input_due(const tick_clock *self, uint64_t tick);

/* How far the render time aims to be behind the snapshot time, and the input time ahead of it. */
double clock_render_delay(const tick_clock *self);
double clock_input_lead(const tick_clock *self);

/* Of two ticks, or of two times in microseconds. */
static inline uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#endif
