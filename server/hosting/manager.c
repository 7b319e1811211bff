#include "common/cli/clock.h"
#include "server/hosting/crash.h"
#include "server/hosting/table.h"

#include <stdio.h>

/* Finding and adding rooms. */

session_host *manager_find(const session_manager *self, const char *name)
{
    for (uint32_t i = 0; i < self->listed.count; i++)
        if (strcmp(self->listed.items[i]->name, name) == 0)
            return self->listed.items[i];
    return NULL;
}

session_host *manager_at(const session_manager *self, uint32_t index)
{
    return index < self->listed.count ? self->listed.items[index] : NULL;
}

bool manager_check_name(const char *name, error *refusal)
{
    return save_directory_name_is_valid(name) ||
           error_fail(refusal,
                      "a session's name is a letter or digit, then up to %d of those and . _ -",
                      TW_MAX_NAME - 1);
}

static bool may_add(const session_manager *self, const char *name, error *refusal)
{
    if (!manager_check_name(name, refusal))
        return false;
    if (!self->net || self->drain_deadline_us)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "the server is draining");
    return self->listed.count < self->config->max_sessions ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "the server has no room for another session (its limit is %u)",
                         self->config->max_sessions);
}

static session_host *add_room(session_manager *self, const char *name, const char *const *settings,
                              error *refusal)
{
    if (!may_add(self, name, refusal))
        return NULL;
    bool has_place = array_reserve(&self->listed, self->listed.count + 1);
    session_host *item = has_place ? host_create(name, self->config, settings) : NULL;
    if (!item) {
        error_set(refusal, "the server is out of memory");
        return NULL;
    }
    item->table = self;
    item->workers = workers_executor(self->pool);
    item->runner = crash_blaming_executor(item);
    item->saves = self->saves;
    item->code = code_share(self->code);
    item->game = &self->code->loaded;
    uv_timer_init(self->loop, &item->timer);
    item->timer.data = item;
    self->listed.items[self->listed.count++] = item;
    self->alive++;
    return item;
}

session_host *manager_create(session_manager *self, const char *name, const char *const *settings,
                             bool kept, error *refusal)
{
    session_host *item = add_room(self, name, settings, refusal);
    if (item) {
        item->kept = kept;
        course_begin(item);
    }
    return item;
}

void rooms_unlist(session_manager *self, const session_host *item)
{
    uint32_t at = 0;
    while (self->listed.items[at] != item)
        at++;
    self->listed.items[at] = self->listed.items[--self->listed.count];
    self->unlisted_us = clock_now_us();
}

/* The port. */

static session_host *room_for(session_manager *self, const admission *applicant, error *refusal)
{
    const char *name = *applicant->session ? applicant->session : DEFAULT_SESSION_NAME;
    if (self->drain_deadline_us && !applicant->join.resuming) {
        *refusal = (error){ "the server is draining", TW_CAUSE_UNAVAILABLE };
        return NULL;
    }
    session_host *item = manager_find(self, name);
    if (!item && applicant->join.resuming)
        *refusal = (error){ "the session has ended", TW_CAUSE_ENDED };
    else if (!item)
        item = manager_create(self, name, NULL, false, refusal);
    return item;
}

static void *admit(void *context, const admission *applicant, error *refusal)
{
    session_manager *self = context;
    session_host *item = room_for(self, applicant, refusal);
    bool admitted = item && host_admit(item, applicant, refusal);
    ++*(admitted ? &self->totals.joins : &self->totals.refusals);
    return admitted ? item : NULL;
}

static bool deliver(void *owner, const message *item)
{
    session_host *recipient = owner;
    recipient->table->totals.bytes_received += item->size;
    return host_deliver(recipient, item);
}

static void log_connection(void *context, const char *line)
{
    const session_manager *self = context;
    log_write(self->closed_us ? LOG_DEBUG : LOG_INFO, "%s", line);
}

/* Opening. */

static bool take_resources(session_manager *self, error *problem)
{
    const manager_config *config = self->config;
    self->code = code_load(config->game, problem);
    if (!self->code)
        return false;
    self->saves = config->state_dir ? save_directory_open(config->state_dir, problem) : NULL;
    if (config->state_dir && !self->saves)
        return false;
    self->pool = workers_create(config->workers, problem);
    if (!self->pool)
        return false;

    connections_config port = config->port;
    port.admit = admit;
    port.context = self;
    port.deliver = deliver;
    port.log = log_connection;
    self->net = net_open(self->loop, &config->listen, &port, problem);
    return self->net;
}

session_manager *manager_open(uv_loop_t *loop, const manager_config *config, error *problem)
{
    session_manager *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    self->loop = loop;
    self->config = config;
    self->opened_us = clock_now_us();
    if (!take_resources(self, problem)) {
        manager_free(self);
        return NULL;
    }
    /* It cannot fail: the loop made the descriptor that all such handles share. */
    uv_async_init(loop, &self->done_signal, course_on_done_signal);
    self->done_signal.data = self;
    watchdog_start(self);
    return self;
}

/* On this thread and before any client comes, so that a wrong game or setting shows at once. */
static bool begin_now(session_manager *self, const char *name, error *problem)
{
    session_host *item = add_room(self, name, NULL, problem);
    if (!item || course_begin_now(item))
        return item;
    *problem = item->problem;
    course_set_fate(item, ROOM_FAILS);
    return false;
}

static void bring_back(void *context, const char *name)
{
    error problem;
    if (strcmp(name, DEFAULT_SESSION_NAME) != 0 && !begin_now(context, name, &problem))
        log_about(name, LOG_ERROR, "session %s was not restored: %s", name, problem.text);
}

bool manager_start(session_manager *self, error *problem)
{
    if (!begin_now(self, DEFAULT_SESSION_NAME, problem))
        return error_fail(problem, "cannot start the default session: %s", problem->text);
    return !self->saves || save_directory_list(self->saves, bring_back, self, problem);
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

void rooms_finish_if_closed(session_manager *self)
{
    if (self->net || self->alive || self->reload.under_way)
        return;
    /* First, since a worker may still be raising the signal. */
    workers_destroy(self->pool);
    self->pool = NULL;
    uv_close((uv_handle_t *)&self->done_signal, NULL);
    uv_close((uv_handle_t *)&self->watchdog, NULL);
}

void rooms_forget(session_manager *self, session_host *item)
{
    code_release(item->code);
    host_free(item);
    self->alive--;
    rooms_finish_if_closed(self);
}

void manager_close(session_manager *self, const char *reason)
{
    if (!self->net)
        return;
    /* No session ticks again, so none hears that its players have gone, and they are saved. */
    self->closed_us = clock_now_us();
    net_close(self->net, reason);
    self->net = NULL;

    /* Backwards, since a room that goes is replaced by the last. */
    for (uint32_t i = self->listed.count; i-- > 0;)
        course_set_fate(self->listed.items[i], ROOM_STOPS);
    rooms_finish_if_closed(self);
}

bool manager_free(session_manager *self)
{
    bool kept_all = !self->lost_progress;
    workers_destroy(self->pool);
    save_directory_close(self->saves);
    code_release(self->code);
    array_free(&self->listed);
    free(self);
    return kept_all;
}

manager_report manager_describe(const session_manager *self)
{
    manager_report state = { .config = self->config,
                             .uptime_s = (double)(clock_now_us() - self->opened_us) / 1e6,
                             .draining = self->drain_deadline_us || !self->net,
                             .sessions = self->listed.count,
                             .totals = self->totals };
    snprintf(state.game, sizeof state.game, "%s", self->code->loaded.description->name);
    if (self->net)
        state.port = net_statistics(self->net);
    for (uint32_t i = 0; i < self->listed.count; i++) {
        const host_report *each = &self->listed.items[i]->report;
        state.stuck += each->stuck;
        state.players += each->stats.players;
        state.away += each->stats.away;
        state.entities += each->entities;
    }
    return state;
}
