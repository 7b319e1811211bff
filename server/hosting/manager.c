#include "common/cli/clock.h"
#include "server/hosting/scheduler.h"
#include "server/hosting/shutdown.h"

/* The connections' callbacks. */

static session_host *find_or_create(session_manager *self, const admission *request, error *refusal)
{
    const char *name = *request->session ? request->session : DEFAULT_SESSION_NAME;
    if (self->drain_deadline_us && !request->join.resuming) {
        *refusal = (error){ "the server is draining", TW_CAUSE_UNAVAILABLE };
        return NULL;
    }
    session_host *host = manager_find(self, name);
    if (!host && request->join.resuming)
        *refusal = (error){ "the session has ended", TW_CAUSE_ENDED };
    else if (!host)
        host = manager_create(self, name, NULL, false, refusal);
    return host;
}

static void *admit(void *context, const admission *request, error *refusal)
{
    session_manager *self = context;
    session_host *host = find_or_create(self, request, refusal);
    bool admitted = host && host_admit(host, request, refusal);
    ++*(admitted ? &self->totals.joins : &self->totals.refusals);
    return admitted ? host : NULL;
}

static bool deliver(void *owner, const message *item)
{
    session_host *host = owner;
    host->manager->totals.bytes_received += item->size;
    return host_deliver(host, item);
}

static void log_connection(void *context, const char *line)
{
    const session_manager *self = context;
    log_write(self->net ? LOG_INFO : LOG_DEBUG, "%s", line);
}

/* The watchdog: a periodic check for stuck sessions, and for the time to shut down. */

enum { WATCHDOG_PERIOD_MS = 100, SHUTDOWN_TIMEOUT_S = 10 };

static void check_progress(session_host *host)
{
    uint64_t since_ns = host->runner.job_started_ns;
    double seconds = since_ns ? (double)(clock_now_ns() - since_ns) / 1e9 : 0;
    if (seconds > host->manager->config->stuck_timeout_s && !host->report.stuck) {
        activity_location where = activity_locate(&host->runner.activity);
        host_log(host, LOG_ERROR, " has been stuck for %.1f s, %s%s", seconds, where.words,
                 where.system);
        host->report.stuck = true;
    }
    if (!host->report.stuck)
        return;
    requests_finish(&host->world_jobs, "the session is stuck");
    requests_finish(&host->after_steps, "the session is stuck");
    requests_finish(&host->saving.waiting, "the session is stuck");
    requests_finish(&host->after_end, "the session is stuck, and ends when its tick does");
}

static const char *reason_to_close(const session_manager *self, uint64_t now_us)
{
    const manager_config *config = self->config;
    bool empty = true;
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const session_host *host = self->listed.items[i];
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
    return now_us >= self->opened_us + microseconds(config->join_timeout_s) ? "nobody came" : NULL;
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
    bool any_stuck = self->reload.under_way || (self->host_count > self->listed.count &&
                                                has_timed_out(self->unlisted_us, now_us));
    /* A job that no worker has started is not waited for either, if some other job is stuck. */
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const session_host *host = self->listed.items[i];
        uint64_t since_us = host->runner.job_started_ns / 1000;
        bool is_stuck = since_us && has_timed_out(since_us, now_us);
        if (!host->busy || (since_us && !is_stuck))
            return;
        any_stuck |= is_stuck;
    }
    if (!any_stuck)
        return;
    log_error("the game is still stuck after %d s; exiting without it", SHUTDOWN_TIMEOUT_S);
    _Exit(EXIT_FAILURE);
}

static void on_watchdog(uv_timer_t *timer)
{
    session_manager *self = timer->data;
    for (uint32_t i = 0; i < self->listed.count; i++)
        check_progress(self->listed.items[i]);
    if (!self->net) {
        workers_relieve(self->pool);
        exit_if_only_stuck_remain(self, clock_now_us());
        return;
    }
    const char *reason = reason_to_close(self, clock_now_us());
    if (reason) {
        log_info("shutting down: %s", reason);
        manager_close(self, "the server is shutting down");
    }
}

/* Opening. */

bool manager_check(const manager_config *config, error *problem)
{
    if (config->state_dir && !save_directory_check(config->state_dir, problem))
        return false;
    loaded_game *code = runner_try_game(config, problem);
    bool works = code;
    loader_release(code);
    return works;
}

static bool acquire_resources(session_manager *self, error *problem)
{
    const manager_config *config = self->config;
    self->code = loader_open_shared(config->game, problem);
    if (!self->code)
        return false;
    self->saves = config->state_dir ? save_directory_open(config->state_dir, problem) : NULL;
    if (config->state_dir && !self->saves)
        return false;
    self->pool = workers_create(config->workers, problem);
    if (!self->pool)
        return false;

    connections_config port = config->port;
    port.context = self;
    port.admit = admit;
    port.deliver = deliver;
    port.log = log_connection;
    self->net = net_open(self->loop, &config->listen, &port, problem);
    return self->net;
}

session_manager *manager_open(uv_loop_t *loop, const manager_config *config, error *problem)
{
    session_manager *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (session_manager){ loop, uv_thread_self(), config, .opened_us = clock_now_us() };
    if (!acquire_resources(self, problem)) {
        manager_free(self);
        return NULL;
    }
    /* It cannot fail: the loop made the descriptor that all such handles share. */
    uv_async_init(loop, &self->done_signal, scheduler_on_jobs_done);
    uv_timer_init(loop, &self->watchdog);
    self->done_signal.data = self->watchdog.data = self;
    uv_timer_start(&self->watchdog, on_watchdog, WATCHDOG_PERIOD_MS, WATCHDOG_PERIOD_MS);
    return self;
}

static void restore_listed(void *context, const char *name)
{
    error problem;
    if (strcmp(name, DEFAULT_SESSION_NAME) != 0 && !scheduler_create_now(context, name, &problem))
        log_about(name, LOG_ERROR, "session %s was not restored: %s", name, problem.text);
}

bool manager_start(session_manager *self, error *problem)
{
    if (!scheduler_create_now(self, DEFAULT_SESSION_NAME, problem))
        return error_fail(problem, "cannot start the default session: %s", problem->text);
    return !self->saves || save_directory_list(self->saves, restore_listed, self, problem);
}

manager_report manager_describe(const session_manager *self)
{
    manager_report report = { .config = self->config,
                              .uptime_s = (double)(clock_now_us() - self->opened_us) / 1e6,
                              .draining = self->drain_deadline_us || !self->net,
                              .sessions = self->listed.count,
                              .totals = self->totals };
    snprintf(report.game, sizeof report.game, "%s", self->code->description->name);
    if (self->net)
        report.port = net_statistics(self->net);
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const host_report *each = &self->listed.items[i]->report;
        report.stuck += each->stuck;
        report.players += each->stats.players;
        report.away += each->stats.away;
        report.entities += each->entities;
    }
    return report;
}

/* Closing. */

void manager_drain(session_manager *self, double timeout_s)
{
    uint64_t deadline_us = clock_now_us() + microseconds(timeout_s);
    if (self->drain_deadline_us && self->drain_deadline_us <= deadline_us)
        return;
    self->drain_deadline_us = deadline_us;
    log_info("draining, for up to %g s", timeout_s);
}

void manager_close(session_manager *self, const char *reason)
{
    net *closing = self->net;
    if (!closing)
        return;
    /* No session ticks again, so none sees its players leave, and the players are saved. */
    self->net = NULL;
    self->closed_us = clock_now_us();
    net_close(closing, reason);

    /* Backwards, because the last host takes the place of one that is unlisted. */
    for (uint32_t i = self->listed.count; i-- > 0;) {
        shutdown_begin(self->listed.items[i], HOST_STOPPING);
        scheduler_advance(self->listed.items[i]);
    }
    table_finish_if_closed(self);
}

bool manager_free(session_manager *self)
{
    bool saved_all = !self->lost_progress;
    workers_destroy(self->pool);
    save_directory_close(self->saves);
    loader_release(self->code);
    array_free(&self->listed);
    free(self);
    return saved_all;
}
