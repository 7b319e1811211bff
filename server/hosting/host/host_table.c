#include "server/hosting/host/host_table.h"

#include "common/cli/clock.h"

#include <assert.h>
#include <sodium.h>

static uint64_t hash_name(const session_manager *self, const char *name)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)name, strlen(name), self->name_key);
    return le_load_64(hash) | 1;
}

session_host *manager_find(const session_manager *self, const char *name)
{
    assert(is_loop_thread(self));
    session_host *host = manager_at(self, map_get(&self->by_name, hash_name(self, name)));
    return host && strcmp(host->report.name, name) == 0 ? host : NULL;
}

session_host *manager_at(const session_manager *self, uint32_t index)
{
    return index < self->hosts.count ? self->hosts.items[index] : NULL;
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
    return self->hosts.count < self->config->max_sessions ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "the server has no room for another session (its limit is %u)",
                         self->config->max_sessions);
}

session_host *host_table_add(session_manager *self, const char *name, const char *const *settings,
                             host_origin origin, error *refusal)
{
    assert(!manager_find(self, name));
    session_host *host =
        array_reserve(&self->hosts, self->hosts.count + 1) &&
                map_put(&self->by_name, hash_name(self, name), self->hosts.count)
            ? host_create(name, self->config, workers_executor(self->pool), settings)
            : NULL;
    if (host && self->journals &&
        !runner_journal_open(&host->runner, self->journals, self->starting)) {
        host_free(host);
        host = NULL;
    }
    if (!host) {
        map_remove(&self->by_name, hash_name(self, name));
        error_set(refusal, "the server is out of memory");
        return NULL;
    }
    host->manager = self;
    host->origin = origin;
    host->added_us = clock_now_us();
    host->code = loader_retain(self->code);
    host->runner.game = self->code;
    host->runner.saves = host->runner.quarantine.saves = self->saves;
    host->runner.stored_saves = self->stored_saves;
    uv_timer_init(self->loop, &host->timer);
    host->timer.data = host;
    self->hosts.items[self->hosts.count++] = host;
    self->host_count++;
    return host;
}

session_host *host_table_create(session_manager *self, const char *name,
                                const char *const *settings, host_origin origin, error *refusal)
{
    session_host *host =
        may_add(self, name, refusal) ? host_table_add(self, name, settings, origin, refusal) : NULL;
    bool is_first_world = origin == ORIGIN_STARTUP && strcmp(name, DEFAULT_SESSION_NAME) == 0;
    if (host)
        randombytes_buf(&host_runner(host)->run, sizeof host->runner.run);
    if (host && !self->config->fixed_seed && !is_first_world)
        randombytes_buf(&host_runner(host)->seed, sizeof host->runner.seed);
    return host;
}

bool host_table_check_guest(const session_manager *self, uint64_t address, error *refusal)
{
    uint32_t started = 0, limit = self->config->port.max_per_address;
    for (uint32_t i = 0; address && i < self->hosts.count; i++)
        started += self->hosts.items[i]->guest_address == address;
    return !address || started < limit ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "this address has started too many sessions (the limit is %u)", limit);
}

session_host *host_table_find_moved(const session_manager *self, const join_request *join)
{
    for (uint32_t i = 0; join->resuming && i < self->hosts.count; i++)
        if (host_has_login(self->hosts.items[i], join->login))
            return self->hosts.items[i];
    return NULL;
}

bool host_table_check_exists(const session_manager *self, const char *name, error *refusal)
{
    if (!manager_check_name(name, refusal))
        return error_with_cause(refusal, TW_CAUSE_NOT_FOUND);
    const session_host *host = manager_find(self, name);
    return (host ? host->state != HOST_ENDING
                 : self->saves && save_directory_knows(self->saves, name)) ||
           error_fail_as(refusal, TW_CAUSE_NOT_FOUND, "there is no session named %s", name);
}

void host_table_report_files(const session_manager *self, const game_files *files)
{
    for (uint32_t i = 0; self->on_file && i < files->all.count; i++)
        self->on_file(files->all.items[i].path);
}

void host_table_free_name(session_manager *self, session_host *host)
{
    uint64_t key = hash_name(self, host->report.name);
    uint32_t at = map_get(&self->by_name, key);
    assert(self->hosts.items[at] == host);
    session_host *moved = self->hosts.items[at] = self->hosts.items[--self->hosts.count];
    map_probe(&self->by_name, hash_name(self, moved->report.name))->value = at;
    map_remove(&self->by_name, key);
    self->last_destroy_us = clock_now_us();
    host->is_being_destroyed = true;
    host->next_destroying = self->destroying;
    self->destroying = host;
}

void host_table_remove(session_manager *self, const session_host *host)
{
    session_host **link = &self->destroying;
    while (*link != host)
        link = &(*link)->next_destroying;
    *link = host->next_destroying;
}

bool host_table_is_destroying(const session_manager *self, const char *name)
{
    const session_host *host = self->destroying;
    while (host && strcmp(host->report.name, name) != 0)
        host = host->next_destroying;
    return host;
}

session_host *host_table_caller(const service_call *call)
{
    session_host *host = call->caller ? call->caller->context : NULL;
    return host && !host->is_being_destroyed ? host : NULL;
}

void host_table_finish_if_closed(session_manager *self)
{
    if (self->net || self->host_count || self->reload.under_way)
        return;
    workers_destroy(self->pool);
    self->pool = NULL;
    services_close(self->services);
    self->services = NULL;
    dispatcher_close(&self->jobs);
    uv_close((uv_handle_t *)&self->watchdog, NULL);
}
