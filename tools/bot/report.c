#include "tools/bot/report.h"

#include "common/base/text.h"

#include <math.h>
#include <string.h>

/* Traffic comes in one burst a tick, so it starts to queue well before the loop is 100% busy. */
#define BOTTLENECK_BUSY_PERCENT 90

const metric_name metric_names[METRIC_COUNT] = {
    [METRIC_CONNECT_MS] = { "connect_ms", "Time to connect (ms)", 1 },
    [METRIC_ROUND_TRIP_MS] = { "round_trip_ms", "Round trip (ms)", 1 },
    [METRIC_TICKS_PER_SECOND] = { "ticks_per_second", "Ticks a second", 1 },
    [METRIC_DOWN_BYTES_PER_SECOND] = { "down_bytes_per_second", "Down (bytes/s)", 0 },
    [METRIC_UP_BYTES_PER_SECOND] = { "up_bytes_per_second", "Up (bytes/s)", 0 },
    [METRIC_SNAPSHOTS_PER_SECOND] = { "snapshots_per_second", "Snapshots a second", 1 },
    [METRIC_LOSS_PERCENT] = { "loss_percent", "Snapshots lost (%)", 1 },
    [METRIC_LATE_INPUTS_PERCENT] = { "late_inputs_percent", "Inputs late (%)", 1 },
    [METRIC_ENTITIES] = { "entities", "Entities mirrored", 0 },
};

void report_add_failure(report *self, const char *text)
{
    char printable[sizeof self->failures[0].reason.text]; /* JSON takes only valid UTF-8 */
    text_copy_printable(printable, sizeof printable, text, strlen(text));
    const char *reason = printable;
    uint32_t row = 0;
    while (row < self->failure_count && strcmp(self->failures[row].reason.text, reason) != 0)
        row++;
    if (row >= REPORT_MAX_FAILURES - 1) {
        row = REPORT_MAX_FAILURES - 1;
        reason = "other reasons";
    }
    if (row == self->failure_count)
        error_set(&self->failures[self->failure_count++].reason, "%s", reason);
    self->failures[row].clients++;
}

void report_count_states(report *self, const bot *bots)
{
    memset(self->in_state, 0, sizeof self->in_state);
    memset(self->failures, 0, sizeof self->failures);
    self->failure_count = self->resuming = 0;
    for (const bot *player = bots; player < bots + self->clients; player++) {
        self->in_state[player->state]++;
        self->resuming += player->state == BOT_PLAYING && player->resuming;
        if (player->state >= BOT_FAILED)
            report_add_failure(self, player->failure.text);
    }
}

static void count_bot(report *self, const bot *player, double now_seconds)
{
    bot_totals all = bot_current_totals(player, now_seconds);
    self->connected += all.logins > 0;
    self->rejoins += all.logins - (all.logins > 0);
    self->resumes += all.resumes;
    self->events_sent += all.events_sent;
    self->total = counters_plus(self->total, all.total);
    self->verified += all.verified;
    self->mismatches += all.mismatches;
    if (all.mismatches)
        self->mismatch = all.mismatch;

    /* A reload may change these, so a client that is playing knows best. */
    const tw_client_status *status = player->client ? tw_client_get_status(player->client) : NULL;
    if (status && status->tick_rate && (player->state == BOT_PLAYING || !self->tick_rate)) {
        text_copy_printable(self->game, sizeof self->game, status->game, strlen(status->game));
        self->tick_rate = status->tick_rate;
    }
}

void report_gather(report *self, const bot *bots, uint32_t count, double now_seconds,
                   double *scratch)
{
    report fresh = { .clients = count, .tick_rate = self->tick_rate, .verifying = self->verifying };
    memcpy(fresh.game, self->game, sizeof fresh.game);
    *self = fresh;
    report_count_states(self, bots);

    uint32_t measured[METRIC_COUNT] = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        count_bot(self, &bots[i], now_seconds);
        double metrics[METRIC_COUNT];
        bot_metrics(&bots[i], now_seconds, metrics);
        for (size_t metric = 0; metric < METRIC_COUNT; metric++)
            if (!isnan(metrics[metric]))
                scratch[metric * count + measured[metric]++] = metrics[metric];
    }
    for (size_t metric = 0; metric < METRIC_COUNT; metric++)
        self->metrics[metric] = distribution_of(scratch + metric * count, measured[metric]);
}

void report_add_pace(report *self, const session_pace *pace, double noise_seconds)
{
    const pace_window *window = &pace->window;
    self->longest_stall_seconds = fmax(self->longest_stall_seconds, window->longest_stall_seconds);
    if (window->behind_seconds <= (1 - MIN_TICK_RATE_RATIO) * window->seconds ||
        window->behind_seconds <= noise_seconds)
        return;
    double rate = pace->tick_rate * fmax(1 - window->behind_seconds / window->seconds, 0);
    if (!self->fell_behind || rate < self->lagging_ticks_per_second)
        self->lagging_ticks_per_second = rate;
    self->fell_behind = true;
}

uint32_t report_lost(const report *self)
{
    uint32_t lost = 0;
    for (bot_state state = BOT_FAILED; state < BOT_STATES; state++)
        lost += self->in_state[state];
    return lost;
}

bool report_is_bottleneck(const report *self)
{
    return self->busy_percent >= BOTTLENECK_BUSY_PERCENT;
}

bool report_passed(const report *self)
{
    return self->failure_count == 0 && self->mismatches == 0 &&
           (!self->verifying || self->verified > 0);
}
