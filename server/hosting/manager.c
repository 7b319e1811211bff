#include "common/cli/clock.h"
#include "server/hosting/finding/client_lookup.h"
#include "server/hosting/finding/directory_service.h"
#include "server/hosting/fleet/router_service.h"
#include "server/hosting/heartbeat.h"
#include "server/hosting/scheduling/redelivery.h"
#include "server/hosting/scheduling/relocation.h"
#include "server/hosting/scheduling/scheduler.h"
#include "server/hosting/scheduling/shutdown.h"
#include "server/hosting/scheduling/watchdog.h"
#include "server/hosting/session_service.h"
#include "server/hosting/transfers/handoff_service.h"
#include "server/store/store.h"

#include <sodium.h>

session_host *manager_create(session_manager *self, const char *name, const char *const *settings,
                             bool kept, error *refusal)
{
    session_host *host = host_table_create(self, name, settings, ORIGIN_OPERATOR, refusal);
    if (host) {
        host_runner(host)->kept = kept;
        host_runner(host)->quarantine.retries = true;
        scheduler_create(host);
    }
    return host;
}

/* A session that is not running gets a host too, which keeps joins out while its saves are deleted.
 */
void manager_end(session_manager *self, const char *name, host_request *request)
{
    error refusal = { .text = "the server is shutting down" };
    session_host *host = manager_find(self, name);
    if (!host && self->net)
        host = host_table_add(self, name, NULL, ORIGIN_OPERATOR, &refusal);
    if (!host) {
        request->done(request->context, refusal.text);
        return;
    }
    requests_push(&host->after_end, request);
    shutdown_end(host);
    scheduler_advance(host);
}

void manager_report_files(session_manager *self, void (*on_file)(const char *path))
{
    self->on_file = on_file;
    host_table_report_files(self, &self->code->files);
}

save_directory *manager_saves(const session_manager *self)
{
    return self->saves;
}

fleet *manager_fleet(const session_manager *self)
{
    return self->services ? self->fleet : NULL;
}

stored_saves *manager_stored_saves(const session_manager *self)
{
    return self->stored_saves;
}

services *manager_services(const session_manager *self)
{
    return self->services;
}

/* The connections' callbacks. */

static bool may_start(const session_manager *self, const admission *request, const char *name,
                      error *refusal)
{
    return strcmp(name, DEFAULT_SESSION_NAME) == 0 || client_lookup_may_create(self, request) ||
           host_table_check_exists(self, name, refusal);
}

static session_host *start_for_client(session_manager *self, const admission *request,
                                      const char *name, error *refusal)
{
    uint64_t guest = client_lookup_guest_address(self, request);
    session_host *host =
        may_start(self, request, name, refusal) && host_table_check_guest(self, guest, refusal)
            ? host_table_create(self, name, NULL, ORIGIN_JOIN, refusal)
            : NULL;
    if (host) {
        host->guest_address = guest;
        scheduler_create(host);
    } else if (refusal->cause == TW_CAUSE_NOT_FOUND && client_lookup_is_guess(self, request)) {
        guess_limit_note_failure(&self->guesses, request->address, clock_now_us());
    }
    return host;
}

static session_host *find_or_create(session_manager *self, const admission *request, error *refusal)
{
    const char *name = *request->session ? request->session : DEFAULT_SESSION_NAME;
    if (self->drain_deadline_us && !request->join.resuming) {
        *refusal = (error){ "the server is draining", TW_CAUSE_UNAVAILABLE };
        return NULL;
    }
    if (!fleet_has_lease(self->fleet)) {
        *refusal = FLEET_NO_LEASE;
        return NULL;
    }
    session_host *host = host_table_find_moved(self, &request->join);
    host = host ? host : manager_find(self, name);
    if (!host && request->join.resuming)
        *refusal = (error){ "the session has ended", TW_CAUSE_ENDED };
    else if (!host)
        host = start_for_client(self, request, name, refusal);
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

static bool add_store(session_manager *self, error *problem)
{
    service *store = store_create(self->config->store, self->config->state_dir, problem);
    if (!services_add(self->services, store, problem))
        return false;
    if (!store_is_shared(self->config->store))
        return true;
    if (self->saves && save_directory_count(self->saves))
        log_warning("the saves in the state directory are not used with PostgreSQL; see --import");
    return fleet_join(self, store, problem);
}

static bool acquire_resources(session_manager *self, error *problem)
{
    const manager_config *config = self->config;
    self->code = config->code ? loader_retain(config->code)
                              : loader_open_shared(config->game, &(game_files){ 0 }, problem);
    if (!self->code)
        return false;
    self->saves = config->state_dir ? save_directory_open(config->state_dir, problem) : NULL;
    if (config->state_dir && !self->saves)
        return false;
    if (config->journal && !(self->journals = journal_set_open(config->state_dir, problem)))
        return false;
    self->pool = workers_create(config->workers, problem);
    self->services = self->pool ? services_create(self->loop, problem) : NULL;
    if (!self->services ||
        !services_add(self->services, http_service_create(&config->http, problem), problem) ||
        !add_store(self, problem) ||
        !services_add(self->services, session_service_create(self, problem), problem) ||
        !handoff_services_add(self, problem) ||
        !services_add(self->services, directory_service_create(self, problem), problem) ||
        !router_service_add(self, problem))
        return false;

    connections_config port = config->port;
    port.context = self;
    port.ticket_key = self->router ? self->router->contact.ticket_key : NULL;
    port.look_up = client_lookup_start;
    port.admit = admit;
    port.deliver = deliver;
    port.log = log_connection;
    port.resume_key = self->journals ? self->journals->resume_key.bytes : NULL;
    self->net = net_open(self->loop, &config->listen, &port, config->state_dir, problem);
    return self->net;
}

static void on_watchdog(uv_timer_t *timer)
{
    session_manager *self = timer->data;
    const char *reason = watchdog_check(self);
    if (reason) {
        self->is_finished = true;
        log_info("shutting down: %s", reason);
        manager_close(self, "the server is shutting down");
    }
}

session_manager *manager_open(uv_loop_t *loop, const manager_config *config, error *problem)
{
    session_manager *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (session_manager){ loop, uv_thread_self(), config, .opened_us = clock_now_us() };
    if (!acquire_resources(self, problem)) {
        if (self->services)
            services_close(self->services);
        manager_free(self);
        return NULL;
    }
    randombytes_buf(self->name_key, sizeof self->name_key);
    self->jobs = (dispatcher){ self->pool, scheduler_on_jobs_done, .context = self };
    dispatcher_start(&self->jobs, loop);
    uv_timer_init(loop, &self->watchdog);
    self->watchdog.data = self;
    uv_timer_start(&self->watchdog, on_watchdog, WATCHDOG_PERIOD_MS, WATCHDOG_PERIOD_MS);
    return self;
}

static bool is_being_created(const session_manager *self)
{
    for (uint32_t i = 0; i < self->hosts.count; i++) {
        const session_host *host = self->hosts.items[i];
        if (host->origin == ORIGIN_STARTUP && !host->created && !host->report.stuck)
            return true;
    }
    return false;
}

static void await_creations(session_manager *self)
{
    while (self->net && is_being_created(self))
        uv_run(self->loop, UV_RUN_ONCE);
}

static bool start_session(session_manager *self, const char *name, error *problem)
{
    session_host *host = host_table_create(self, name, NULL, ORIGIN_STARTUP, problem);
    if (host)
        scheduler_create(host);
    return host;
}

/* A session may have a journal and no save. One that a join has asked for is waited for too. */
static void start_journaled(void *context, const char *name)
{
    session_manager *self = context;
    session_host *host = manager_find(self, name);
    error refusal;
    if (host && !host->created)
        host->origin = ORIGIN_STARTUP;
    else if (!host && strcmp(name, DEFAULT_SESSION_NAME) != 0 &&
             !start_session(self, name, &refusal))
        log_about(name, LOG_ERROR, "session %s was not recovered: %s", name, refusal.text);
}

static bool start_saved_sessions(session_manager *self, error *problem)
{
    save_entries entries = { 0 };
    bool listed = save_directory_list(self->saves, &entries, problem);
    for (uint32_t i = 0; listed && i < entries.count; i++) {
        const char *name = entries.items[i].name;
        error refusal;
        if (!entries.items[i].dormant && strcmp(name, DEFAULT_SESSION_NAME) != 0 &&
            !manager_find(self, name) && !start_session(self, name, &refusal))
            log_about(name, LOG_ERROR, "session %s was not restored: %s", name, refusal.text);
    }
    array_free(&entries);
    listed = listed && (!self->journals || journal_folder_list(self->journals->descriptor,
                                                               start_journaled, self, problem));
    await_creations(self);
    if (self->journals && self->net)
        redelivery_resume_transfers(self);
    return listed;
}

/* The default session comes first, so that a wrong game or setting is reported once. */
bool manager_start(session_manager *self, error *problem)
{
    if (self->fleet && !heartbeat_start(self->fleet))
        return error_fail(problem, "out of memory");
    self->starting = true;
    net_set_restarting(self->net, self->journals);
    if (start_session(self, DEFAULT_SESSION_NAME, &self->startup_problem))
        await_creations(self);
    bool started =
        (!self->startup_problem.text[0] ||
         error_fail(problem, "cannot start the default session: %s", self->startup_problem.text)) &&
        (!self->saves || self->fleet || !self->net || self->drain_deadline_us ||
         start_saved_sessions(self, problem));
    self->starting = false;
    if (self->net)
        net_set_restarting(self->net, false);
    return started;
}

net *manager_net(const session_manager *self)
{
    return self->net;
}

void manager_expect_players(session_manager *self)
{
    if (!self->expecting_since_us)
        self->expecting_since_us = clock_now_us();
}

/* Closing. */

void manager_drain(session_manager *self, double timeout_s)
{
    uint64_t deadline_us = clock_now_us() + microseconds(timeout_s);
    if (self->drain_deadline_us && self->drain_deadline_us <= deadline_us)
        return;
    self->drain_deadline_us = deadline_us;
    log_info("draining, for up to %g s", timeout_s);
    if (self->router && self->net)
        relocation_poll(self->router);
}

void manager_close(session_manager *self, const char *reason)
{
    net *closing = self->net;
    if (!closing)
        return;
    /* No session ticks again, so none sees its players leave, and the players are saved. */
    self->net = NULL;
    self->closing = true;
    self->closed_us = clock_now_us();
    self->will_restart = self->journals && !self->is_finished;
    net_set_restarting(closing, self->will_restart);
    net_close(closing, reason);

    /* Backwards, because the last host takes the place of one whose name is freed. */
    for (uint32_t i = self->hosts.count; i-- > 0;) {
        shutdown_begin(self->hosts.items[i], HOST_STOPPING);
        scheduler_advance(self->hosts.items[i]);
    }
    host_table_finish_if_closed(self);
}

bool manager_free(session_manager *self)
{
    bool saved_all = !self->lost_progress;
    workers_destroy(self->pool);
    journal_set_close(self->journals);
    save_directory_close(self->saves);
    stored_saves_close(self->stored_saves);
    loader_release(self->code);
    array_free(&self->hosts);
    map_free(&self->by_name);
    guess_limit_free(&self->guesses);
    free(self);
    return saved_all;
}
