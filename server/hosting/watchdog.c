/* Looks over the table a few times a second, for sessions that are stuck and for the time to go. */
#include "common/cli/clock.h"
#include "server/hosting/table.h"

enum { PERIOD_MS = 100, SHUTDOWN_PATIENCE_S = 10 };

static void report_stuck(session_host *item, double seconds)
{
    room_place place = room_locate(item);
    room_log(item, LOG_ERROR, " has been stuck for %.1f s, %s%s", seconds, place.words,
             place.system);
    item->report.stuck = true;
}

static void check_progress(session_host *item)
{
    uint64_t since_ns = item->working_since_ns;
    double seconds = since_ns ? (double)(clock_now_ns() - since_ns) / 1e9 : 0;
    if (seconds > item->config->stuck_timeout_s && !item->report.stuck)
        report_stuck(item, seconds);
    if (!item->report.stuck)
        return;
    errands_finish(&item->visits, "the session is stuck");
    errands_finish(&item->after_steps, "the session is stuck");
    errands_finish(&item->saving.waiting, "the session is stuck");
    errands_finish(&item->after_end, "the session is stuck, and ends when its tick does");
}

/* Why the daemon should go now, or NULL. */
static const char *cause_to_close(const session_manager *self, uint64_t now_us)
{
    const manager_config *config = self->config;
    bool deserted = true, holds_seats = false;
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const session_host *item = self->listed.items[i];
        deserted &= item->deserted || (item->report.stuck && !item->clients);
        holds_seats |= item->report.stats.away > 0;
    }
    if (self->drain_deadline_us && deserted && !holds_seats)
        return "drained";
    if (self->drain_deadline_us && now_us >= self->drain_deadline_us)
        return "the time to drain is up";
    if (!config->exit_when_empty || !deserted || holds_seats)
        return NULL;
    if (self->has_seated)
        return "the last player has left";
    return now_us >= self->opened_us + microseconds(config->join_timeout_s) ? "nobody came" : NULL;
}

static bool has_outlasted_patience(uint64_t since_us, uint64_t now_us)
{
    return now_us >= since_us + microseconds(SHUTDOWN_PATIENCE_S);
}

/* A slow disk is waited for, and a game is not: in a job, as it loads, or as it is destroyed. */
static void give_up_on_stuck(const session_manager *self, uint64_t now_us)
{
    if (!has_outlasted_patience(self->closed_us, now_us))
        return;
    bool any_stuck = self->reload.under_way || (self->alive > self->listed.count &&
                                                has_outlasted_patience(self->unlisted_us, now_us));
    /* A job that no worker has taken, not even a spare, counts as stuck beside one that is. */
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const session_host *item = self->listed.items[i];
        uint64_t since_us = item->working_since_ns / 1000;
        bool is_stuck = since_us && has_outlasted_patience(since_us, now_us);
        if (!item->busy || (since_us && !is_stuck))
            return;
        any_stuck |= is_stuck;
    }
    if (!any_stuck)
        return;
    log_error("the game is still stuck after %d s; exiting without it", SHUTDOWN_PATIENCE_S);
    _Exit(EXIT_FAILURE);
}

static void on_period(uv_timer_t *timer)
{
    session_manager *self = timer->data;
    for (uint32_t i = 0; i < self->listed.count; i++)
        check_progress(self->listed.items[i]);

    uint64_t now_us = clock_now_us();
    const char *cause = self->net ? cause_to_close(self, now_us) : NULL;
    if (cause) {
        log_info("shutting down: %s", cause);
        manager_close(self, "the server is shutting down");
    } else if (!self->net) {
        workers_relieve(self->pool);
        give_up_on_stuck(self, now_us);
    }
}

void watchdog_start(session_manager *self)
{
    uv_timer_init(self->loop, &self->watchdog);
    self->watchdog.data = self;
    uv_timer_start(&self->watchdog, on_period, PERIOD_MS, PERIOD_MS);
}
