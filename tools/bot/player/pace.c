#include "tools/bot/player/pace.h"

#include <assert.h>
#include <math.h>

#define MAX_CLOCK_STEP_SECONDS 0.5
enum { TOLERATED_LOST_TICKS = 4 };

void pace_clock_advance(pace_clock *self, double wall_seconds)
{
    self->seconds += fmin(wall_seconds - self->wall_seconds, MAX_CLOCK_STEP_SECONDS);
    self->wall_seconds = wall_seconds;
}

void pace_open_window(pace_clock *clock, session_pace *sessions, uint32_t count)
{
    clock->window_start = clock->seconds;
    clock->window_end = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        sessions[i].clock = clock;
        sessions[i].window = (pace_window){ 0 };
        sessions[i].ticked_after_window = false;
    }
}

void pace_close_window(pace_clock *clock)
{
    clock->window_end = clock->seconds;
}

void pace_join(session_pace *self, uint64_t tick, uint32_t tick_rate)
{
    if (self->clients++)
        return;
    self->tick = tick;
    self->tick_rate = tick_rate;
    self->tick_seconds = self->clock->seconds;
    self->tick_is_welcome = true;
}

void pace_leave(session_pace *self)
{
    assert(self->clients > 0);
    self->clients--;
}

/* A gap that crosses an edge of the window counts in proportion. */
static void measure_gap(session_pace *self, uint64_t ticks)
{
    const pace_clock *clock = self->clock;
    double gap = clock->seconds - self->tick_seconds;
    double behind = gap - (double)ticks / self->tick_rate;
    double inside =
        fmin(clock->seconds, clock->window_end) - fmax(self->tick_seconds, clock->window_start);
    self->tick_seconds = clock->seconds;
    if (inside < 0 || (self->tick_is_welcome && behind < PACE_STALL_SECONDS))
        return;

    pace_window *window = &self->window;
    double share = gap > 0 ? inside / gap : 1;
    window->seconds += inside;
    window->behind_seconds += share * behind;
    if (behind >= PACE_STALL_SECONDS) {
        window->stalled_seconds += share * behind;
        window->longest_stall_seconds = fmax(window->longest_stall_seconds, behind);
    }
}

void pace_observe(session_pace *self, uint64_t tick, uint32_t tick_rate)
{
    assert(self->clients > 0);
    if (tick <= self->tick)
        return;
    measure_gap(self, tick - self->tick);
    self->tick = tick;
    self->tick_rate = tick_rate;
    self->tick_is_welcome = false;
    self->ticked_after_window = self->clock->seconds >= self->clock->window_end;
}

bool pace_is_overdue(const session_pace *self, double seconds)
{
    return self->clients && self->clock->seconds - self->tick_seconds >
                                seconds + (double)TOLERATED_LOST_TICKS / self->tick_rate;
}

void pace_end_gap(session_pace *self)
{
    measure_gap(self, 0);
}

bool pace_was_frozen(const session_pace *self)
{
    const pace_window *window = &self->window;
    return window->stalled_seconds >= fmax(window->seconds / 2, PACE_STALL_SECONDS);
}
