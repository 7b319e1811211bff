#include "common/cli/clock.h"
#include "server/hosting/scheduler.h"
#include "server/hosting/shutdown.h"
#include "server/hosting/watchdog.h"

session_host *manager_create(session_manager *self, const char *name, const char *const *settings,
                             bool kept, error *refusal)
{
    session_host *host = table_add(self, name, settings, refusal);
    if (host) {
        host_runner(host)->kept = kept;
        scheduler_create(host);
    }
    return host;
}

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
    self->code = loader_open_shared(config->game, &(game_files){ 0 }, problem);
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
    self->net = net_open(self->loop, &config->listen, &port, config->state_dir, problem);
    return self->net;
}

static void on_watchdog(uv_timer_t *timer)
{
    const char *reason = watchdog_check(timer->data);
    if (reason) {
        log_info("shutting down: %s", reason);
        manager_close(timer->data, "the server is shutting down");
    }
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

/* On this thread and before any client comes, so that a wrong game or setting shows at once. */
static bool create_now(session_manager *self, const char *name, error *problem)
{
    session_host *host = table_add(self, name, NULL, problem);
    if (!host || scheduler_create_now(host))
        return host;
    *problem = host_runner(host)->problem;
    shutdown_begin(host, HOST_FAILING);
    scheduler_advance(host);
    return false;
}

static void restore_listed(void *context, const char *name)
{
    error problem;
    if (strcmp(name, DEFAULT_SESSION_NAME) != 0 && !create_now(context, name, &problem))
        log_about(name, LOG_ERROR, "session %s was not restored: %s", name, problem.text);
}

bool manager_start(session_manager *self, error *problem)
{
    if (!create_now(self, DEFAULT_SESSION_NAME, problem))
        return error_fail(problem, "cannot start the default session: %s", problem->text);
    return !self->saves || save_directory_list(self->saves, restore_listed, self, problem);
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
