#include "tools/bot/sessions.h"

/* How long a session or a bot may go without a tick at the end of the play. */
#define LAST_TICK_WAIT_SECONDS 5.0

/* How late a tick may arrive only because the two machines are busy. */
#define SCHEDULING_NOISE_SECONDS 0.25

session_pace *sessions_pace_of(const bot_sessions *self, uint32_t bot_index)
{
    return &self->paces[bot_index % self->count];
}

bool sessions_can_spare(const bot_sessions *self, uint32_t bot_index, uint32_t bot_count)
{
    const session_pace *pace = sessions_pace_of(self, bot_index);
    /* A bot with a session to itself must leave it empty, or it could never churn. */
    bool is_alone = bot_index < self->count && bot_index + self->count >= bot_count;
    return (pace->clients > 1 || is_alone) && !pace_is_overdue(pace, SCHEDULING_NOISE_SECONDS);
}

static bool has_stopped(const bot_sessions *self, const session_pace *pace, double wait_seconds)
{
    return !pace->ticked_after_window &&
           pace_is_overdue(pace, wait_seconds + self->max_delay_seconds);
}

bool sessions_await_tick(const bot_sessions *self, const bot *bots, uint32_t bot_count)
{
    for (uint32_t i = 0; i < bot_count; i++) {
        const session_pace *pace = sessions_pace_of(self, i);
        if (bots[i].state < BOT_FAILED && !pace->ticked_after_window &&
            !has_stopped(self, pace, LAST_TICK_WAIT_SECONDS))
            return true;
    }
    return false;
}

bool sessions_await_resume(const bot_sessions *self, const bot *bots, uint32_t bot_count)
{
    double oldest = self->clock.wall_seconds - LAST_TICK_WAIT_SECONDS - self->max_delay_seconds;
    for (uint32_t i = 0; i < bot_count; i++)
        if (bot_is_missing(&bots[i]) && bots[i].tick_seconds > oldest)
            return true;
    return false;
}

void sessions_judge(bot_sessions *self, bot *bots, bool interrupted, report *result)
{
    double wait_seconds = interrupted ? PACE_STALL_SECONDS : LAST_TICK_WAIT_SECONDS;
    for (uint32_t session = 0; session < self->count; session++) {
        session_pace *pace = &self->paces[session];
        bool stopped = has_stopped(self, pace, wait_seconds);
        if (stopped)
            pace_end_gap(pace);
        report_add_pace(result, pace, SCHEDULING_NOISE_SECONDS + self->delay_spread_seconds);

        for (uint32_t i = session; i < result->clients; i += self->count) {
            bot_drop_if_missing(&bots[i]);
            if (stopped)
                bot_stall(&bots[i], "ticks had stopped when the run ended: the session is paused "
                                    "or stuck, or the server is down");
            else if (pace_was_frozen(pace))
                bot_stall(&bots[i], "ticks stopped for most of the play: the session was paused "
                                    "or stuck, or the server was frozen");
        }
    }
    report_count_states(result, bots);
}
