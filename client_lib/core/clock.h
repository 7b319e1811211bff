/* The client's three times, in ticks. `heard` is the tick whose snapshot is due now, by a filter
 * that follows drift and changes of latency. Drawing runs behind that, by enough to have the next
 * tick in hand, and inputs ahead of it, by enough to arrive before their tick. Those two never go
 * back: they speed up and slow down. */
#ifndef CLIENT_LIB_CORE_CLOCK_H
#define CLIENT_LIB_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define CLOCK_MAX_EXTRAPOLATION 0.25 /* seconds past the newest tick */

typedef struct tick_clock {
    double rate;  /* ticks in a second of the server's */
    double speed; /* the server's seconds in one of ours */
    double now;   /* in our seconds, as are the other times and durations */

    uint64_t newest_tick;
    double heard, heard_at;
    double jitter;
    uint32_t samples, outliers;

    double round_trip, round_trip_jitter;
    uint32_t echoes, slow_echoes;
    double hurry_until; /* until then, every report pings */

    double loss;
    double frame;    /* since the poll before */
    double lateness; /* of the polls that send inputs */
    double caution;  /* further lead, for inputs that were late in spite of the rest */

    double drawn, input;
    bool input_waits; /* for the server to catch up */
} tick_clock;

tick_clock clock_start(uint32_t tick_rate, uint64_t tick);

/* For a new connection, whose latency may be quite different. */
void clock_doubt(tick_clock *self);

/* A snapshot of a new tick arrived `at` then. */
void clock_hear(tick_clock *self, uint64_t tick, double at);

/* A first idea of the round trip, which the first echo replaces. */
void clock_guess_round_trip(tick_clock *self, double round_trip);
void clock_take_echo(tick_clock *self, double round_trip, bool inputs_were_late);

void clock_count_snapshots(tick_clock *self, uint64_t received, uint64_t lost);

/* The input for this tick is being sent only now. */
void clock_note_sent(tick_clock *self, uint64_t tick);

void clock_advance(tick_clock *self, double now);

/* When the input for this tick is due; infinite if that is not known. */
double clock_input_due(const tick_clock *self, uint64_t tick);

/* In seconds: how far drawing aims to be behind `heard`, and inputs ahead of it. */
double clock_delay(const tick_clock *self);
double clock_lead(const tick_clock *self);

#endif
