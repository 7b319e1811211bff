#include "server/hosting/scheduling/watchdog.h"

#include "common/cli/clock.h"
#include "server/hosting/host/host_journal.h"
#include "server/hosting/host/waiting.h"
#include "server/hosting/scheduling/relocation.h"

enum { SHUTDOWN_TIMEOUT_S = 10 };

/* Well within the time for which another daemon waits to hear that its party has entered. */
enum { MAX_AWAITED_TICK_S = 2 };

static void check_progress(session_host *host)
{
    double seconds = host_job_seconds(host);
    if (seconds > MAX_AWAITED_TICK_S)
        requests_finish(&host->after_tick, "the session's tick takes too long");
    if (seconds > host->manager->config->stuck_timeout_s && !host->report.stuck) {
        host->report.stuck = true;
        host_journal_stuck(host);
        host->report.stuck_where = activity_locate(&host->runner.activity);
        host_log(host, LOG_ERROR, " has been stuck for %.1f s, %s", seconds,
                 host->report.stuck_where.text);
        if (host->job.kind == JOB_WORLD && host->job.request->stuck)
            host->job.request->stuck(host->job.request->context);
    }
    if (!host->report.stuck)
        return;
    requests_finish(&host->world_jobs, "the session is stuck");
    host_finish_steps(host, "the session is stuck");
    requests_finish(&host->saving.waiting, "the session is stuck");
    requests_finish(&host->after_end, "the session is stuck, and ends when its tick does");
}

static const char *reason_to_close(const session_manager *self, uint64_t now_us)
{
    const manager_config *config = self->config;
    bool empty = true;
    for (uint32_t i = 0; i < self->hosts.count; i++) {
        const session_host *host = self->hosts.items[i];
        empty &=
            (host->empty || (host->report.stuck && !host->clients)) && !host->report.stats.away;
    }
    if (self->drain_deadline_us && empty)
        return "drained";
    if (self->drain_deadline_us && now_us >= self->drain_deadline_us)
        return "the time to drain is up";
    if (!config->exit_when_empty || !empty)
        return NULL;
    if (self->had_player)
        return "the last player has left";
    uint64_t since_us = config->awaits_allocation ? self->expecting_since_us : self->opened_us;
    if (config->awaits_allocation && !since_us)
        return NULL;
    return now_us >= since_us + microseconds(config->join_timeout_s) ? "nobody came" : NULL;
}

static bool has_timed_out(uint64_t since_us, uint64_t now_us)
{
    return now_us >= since_us + microseconds(SHUTDOWN_TIMEOUT_S);
}

/* The daemon waits for a slow disk, but not for a game that is stuck in a job, in loading or in
 * `stop`. */
static void exit_if_only_stuck_remain(const session_manager *self, uint64_t now_us)
{
    if (!has_timed_out(self->closed_us, now_us))
        return;
    bool any_stuck = self->reload.under_way || (self->host_count > self->hosts.count &&
                                                has_timed_out(self->last_destroy_us, now_us));
    /* A job that no worker has started is not waited for either, if some other job is stuck. */
    for (uint32_t i = 0; i < self->hosts.count; i++) {
        const session_host *host = self->hosts.items[i];
        uint64_t since_us = host->runner.job_started_ns / 1000;
        bool is_stuck = since_us && has_timed_out(since_us, now_us);
        if (!host->busy || (since_us && !is_stuck))
            return;
        any_stuck |= is_stuck;
    }
    if (!any_stuck)
        return;
    log_error("the game is still stuck after %d s; exiting without it", SHUTDOWN_TIMEOUT_S);
    log_flush();
    _Exit(EXIT_FAILURE);
}

const char *watchdog_check(session_manager *self)
{
    for (uint32_t i = 0; i < self->hosts.count; i++) {
        check_progress(self->hosts.items[i]);
        waiting_notify(self->hosts.items[i], clock_now_us());
    }
    workers_relieve(self->pool);
    if (self->net && self->router && self->drain_deadline_us && relocation_poll(self->router))
        return NULL;
    if (self->net)
        return reason_to_close(self, clock_now_us());
    exit_if_only_stuck_remain(self, clock_now_us());
    return NULL;
}
