#include "tools/bot/measurement.h"

#include "common/cli/clock.h"

static process_usage usage_now(void)
{
    uv_rusage_t used = { 0 };
    uv_getrusage(&used);
    return (process_usage){
        .seconds = clock_now_seconds(),
        .cpu_seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                       (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
        .peak_bytes = (double)used.ru_maxrss * 1024,
    };
}

measurement measurement_begin(outcome *result, bot *bots, drivers *threads, double *scratch)
{
    return (measurement){ result, bots, threads, scratch, .at_launch = usage_now() };
}

void measurement_open_window(measurement *self, uint32_t started)
{
    self->at_window = usage_now();
    drivers_restart_busy_time(self->threads);
    self->result->components.count = 0;
    self->played_before = 0;
    for (bot *player = self->bots; player < self->bots + started; player++) {
        bot_restart_window(player);
        bot_count_components(player, -1);
        self->played_before += player->window.start.of[COUNTER_SECONDS];
    }
}

void measurement_report(measurement *self, uint32_t started, uint32_t wanted, bool is_playing)
{
    for (uint32_t i = 0; i < started; i++)
        bot_sample(&self->bots[i]);

    process_usage now = usage_now(), then = self->at_window;
    report *last = &self->result->last;
    report_gather(last, self->bots, wanted, now.seconds, self->scratch);
    last->seconds = is_playing && last->connected ? now.seconds - then.seconds : 0;
    last->bytes_per_client = (now.peak_bytes - self->at_launch.peak_bytes) / fmax(started, 1);

    /* A minimum duration, because the load over a very short time is meaningless. */
    double seconds = fmax(now.seconds - then.seconds, REPORT_INTERVAL_MS / 1000.0);
    last->cpu_percent = 100 * (now.cpu_seconds - then.cpu_seconds) / seconds;
    last->busy_percent = 100 * drivers_busy_seconds(self->threads) / seconds;
}

void measurement_sample(measurement *self, uint32_t started)
{
    uint32_t measured = 0;
    for (const bot *player = self->bots; player < self->bots + started; player++) {
        /* Without ticks, a client still has its last round trip, but measures no new one. */
        if (player->state == BOT_PLAYING && !pace_is_overdue(player->pace, PACE_STALL_SECONDS) &&
            tw_client_get_status(player->client)->round_trip_ms > 0)
            self->scratch[measured++] = tw_client_get_status(player->client)->round_trip_ms;
    }
    distribution round_trips = distribution_of(self->scratch, measured);
    const report *last = &self->result->last;
    timeline_sample now = { .seconds = clock_now_seconds() - self->at_launch.seconds,
                            .playing = last->in_state[BOT_PLAYING] - last->resuming,
                            .round_trip_p50_ms = measured_or_nan(&round_trips, round_trips.p50),
                            .round_trip_p99_ms = measured_or_nan(&round_trips, round_trips.p99),
                            .total = last->total };
    timeline_add(&self->result->history, &now);
}

void measurement_close_window(measurement *self, uint32_t started)
{
    for (uint32_t i = 0; i < started; i++)
        bot_count_components(&self->bots[i], 1);

    outcome *result = self->result;
    double played = result->last.total.of[COUNTER_SECONDS] - self->played_before;
    bool measured = played > 0 && result->last.metrics[METRIC_DOWN_BYTES_PER_SECOND].count;
    for (uint32_t i = 0; i < result->components.count; i++)
        result->components.items[i].bytes *= measured ? 1 / played : 0;
    component_totals_sort(&result->components);
}
