/* How well a session keeps to its tick rate, as seen by all the bots in it together. Ticks that
 * were lost on the way still count, because the next one to arrive has a higher number. */
#ifndef TOOLS_BOT_PLAYER_PACE_H
#define TOOLS_BOT_PLAYER_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* A gap between two ticks is a stall if it is this much longer than the tick rate allows. */
#define PACE_STALL_SECONDS 1.0

/* The time that this process has spent listening. It stands still while the process is suspended,
 * so that a server is not blamed for ticks that nobody read. */
typedef struct pace_clock {
    double seconds, wall_seconds;
    double window_start, window_end; /* only the time between these is measured */
} pace_clock;

typedef struct pace_window {
    double seconds;        /* in which the session had a client */
    double behind_seconds; /* of those, the time that its ticks do not account for */
    double stalled_seconds, longest_stall_seconds;
} pace_window;

/* Zeroed, but for the clock. */
typedef struct session_pace {
    pace_clock *clock;
    uint32_t clients;
    uint32_t tick_rate;
    uint64_t tick;        /* the newest that any client has */
    double tick_seconds;  /* when it arrived */
    bool tick_is_welcome; /* and so may have been old when it arrived */
    bool ticked_after_window;
    pace_window window;
} session_pace;

/* Call it at least twice a second, and before each function below that depends on the time. */
void pace_clock_advance(pace_clock *self, double wall_seconds);

void pace_open_window(pace_clock *clock, session_pace *sessions, uint32_t count);
void pace_close_window(pace_clock *clock);

/* A session may rest or restart while it is empty, so that time is not measured. */
void pace_join(session_pace *self, uint64_t tick, uint32_t tick_rate);
void pace_leave(session_pace *self);

void pace_observe(session_pace *self, uint64_t tick, uint32_t tick_rate);

/* Whether its clients have waited this long for a tick, beyond what a few lost ones explain. */
bool pace_is_overdue(const session_pace *self, double seconds);

/* Gives up waiting for the next tick, and measures the gap so far. */
void pace_end_gap(session_pace *self);

/* Whether it stalled for most of the window. */
bool pace_was_frozen(const session_pace *self);

#endif
