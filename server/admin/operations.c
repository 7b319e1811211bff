/* The routes that act on the daemon, or on a session as a whole. */
#include "server/admin/routes.h"
#include "server/hosting/fleet/fleet.h"

#include <string.h>

enum { MAX_DRAIN_S = 24 * 60 * 60, MAX_STEPS = 1000, MAX_SETTINGS = 256 };

void answer_empty(api_call *self)
{
    self->answer = json_object();
}

static bool keeps_saves(const session_manager *sessions)
{
    return manager_saves(sessions) || manager_stored_saves(sessions);
}

void status_get(api_call *self)
{
    manager_report state = manager_describe(self->sessions);
    const manager_config *config = state.config;
    self->answer = json_pack(
        "{so ss so so sf sb sb sb sb si si si si sI}", "name",
        text_to_json(config->port.audience, SIZE_MAX), "version", TICKWIRE_VERSION, "game",
        text_to_json(state.game, sizeof state.game), "address",
        json_sprintf("%s:%u", config->listen.host, state.port.port), "uptime_s", state.uptime_s,
        "draining", state.draining, "needs_ticket", config->port.secret != NULL, "has_state_dir",
        keeps_saves(self->sessions), "has_rules", rules_exist(self->sessions), "sessions",
        state.sessions, "max_sessions", config->max_sessions, "players", state.players,
        "max_players", config->port.max_clients, "entities", (json_int_t)state.entities);
}

void fleet_get(api_call *self)
{
    const fleet *own = manager_fleet(self->sessions);
    json_t *daemons = json_array();
    const fleet_daemon *each;
    for (uint32_t i = 0; (each = fleet_at(own, i)); i++)
        json_array_append_new(daemons,
                              json_pack("{sI sb sb sb si si si si}", "id", (json_int_t)each->id,
                                        "self", each->id == own->id, "responsive",
                                        each->is_responsive, "draining", each->draining, "players",
                                        each->players, "max_players", each->max_players, "sessions",
                                        each->sessions, "max_sessions", each->max_sessions));
    self->answer = json_pack("{so}", "daemons", daemons);
}

void reload_begin(api_call *self)
{
    manager_reload(self->sessions, api_await(self, HTTP_CONFLICT));
}

void reload_end(api_call *self)
{
    uint32_t stuck = manager_describe(self->sessions).stuck;
    json_t *warning =
        stuck ? json_sprintf("Stuck sessions stay on the old code: %u.", stuck) : NULL;
    self->answer = json_pack("{so*}", "warning", warning);
}

void drain_begin(api_call *self)
{
    double timeout_s = manager_describe(self->sessions).config->drain_timeout_s;
    if (argument_number(self, "timeout_s", 0, MAX_DRAIN_S, &timeout_s))
        manager_drain(self->sessions, timeout_s);
}

/* Reporting sessions. */

static json_t *report_to_json(host_report report)
{
    const session_stats *stats = &report.stats;
    json_t *saved = report.saved ? json_integer((json_int_t)report.saved_tick) : json_null();
    return json_pack("{ss sI si si si si si sb sb sb sb sf sI so so}", "name", report.name, "tick",
                     (json_int_t)stats->tick, "players", stats->players, "entities",
                     report.entities, "away", stats->away, "max_players", stats->max_players,
                     "tick_rate", stats->tick_rate, "kept", stats->kept, "paused", report.paused,
                     "replay", stats->is_replay, "stuck", report.stuck, "tick_ms",
                     (double)report.last_tick_ns / 1e6, "dropped_ticks",
                     (json_int_t)report.dropped_ticks, "saved_tick", saved, "stuck_where",
                     text_to_json(report.stuck ? report.stuck_where.text : NULL, SIZE_MAX));
}

void answer_session(api_call *self)
{
    const session_host *host = api_host(self);
    if (host)
        self->answer = report_to_json(host_describe(host));
    else
        api_set_refusal(self, HTTP_NOT_FOUND, "the session has ended");
}

typedef struct report_list {
    uint32_t count;
    host_report items[];
} report_list;

void sessions_begin(api_call *self)
{
    uint32_t count = manager_describe(self->sessions).sessions;
    report_list *list = api_state(self, sizeof *list + count * sizeof *list->items);
    for (session_host *host; list && (host = manager_at(self->sessions, list->count));)
        list->items[list->count++] = host_describe(host);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const host_report *)left)->name, ((const host_report *)right)->name);
}

void sessions_render(api_call *self)
{
    report_list *list = self->state;
    qsort(list->items, list->count, sizeof *list->items, compare_names);
    json_t *sessions = json_array();
    for (uint32_t i = 0; i < list->count; i++)
        json_array_append_new(sessions, report_to_json(list->items[i]));
    self->answer = json_pack("{so}", "sessions", sessions);
}

/* Creating a session. */

/* Fills `settings` with "key=value" strings, which the JSON array `strings` owns. */
static bool read_settings(api_call *self, json_t *strings, const char *settings[MAX_SETTINGS + 1])
{
    json_t *object = json_object_get(self->arguments, "settings"), *value;
    if (object && (!json_is_object(object) || json_object_size(object) > MAX_SETTINGS))
        return api_refuse(self, HTTP_BAD_REQUEST, "'settings' must be an object of up to %d",
                          MAX_SETTINGS);
    const char *key;
    json_object_foreach (object, key, value) {
        json_t *pair = json_is_string(value)
                           ? json_sprintf("%s=%s", key, json_string_value(value))
                           : json_sprintf("%s=%.15g", key, json_number_value(value));
        if (json_array_append_new(strings, pair) != 0)
            return api_out_of_memory(self);
        if (!json_is_string(value) && !json_is_number(value))
            return api_refuse(self, HTTP_BAD_REQUEST,
                              "the setting '%.64s' must be a string or a number", key);
        *settings++ = json_string_value(pair);
    }
    *settings = NULL;
    return true;
}

static bool check_name(api_call *self, const char *name)
{
    error refusal;
    if (!manager_check_name(name, &refusal))
        return api_refuse(self, HTTP_BAD_REQUEST, "%s", refusal.text);
    return !manager_find(self->sessions, name) ||
           api_refuse(self, HTTP_CONFLICT, "a session named '%s' is running already", name);
}

void create_begin(api_call *self)
{
    const char *name = "", *settings[MAX_SETTINGS + 1];
    bool kept = false;
    json_t *strings = json_array();
    if (argument_text(self, "name", &name) && argument_flag(self, "kept", &kept) &&
        check_name(self, name) && read_settings(self, strings, settings)) {
        error refusal;
        snprintf(self->session, sizeof self->session, "%s", name);
        self->status = HTTP_CREATED;
        session_host *host = manager_create(self->sessions, name, settings, kept, &refusal);
        if (host)
            host_run_job(host, api_await(self, HTTP_BAD_REQUEST));
        else
            api_set_refusal(self, HTTP_UNAVAILABLE, "%s", refusal.text);
    }
    json_decref(strings);
}

/* Controlling a session. */

void save_begin(api_call *self)
{
    bool can_save = keeps_saves(self->sessions);
    host_save(api_host(self), api_await(self, can_save ? HTTP_UNAVAILABLE : HTTP_CONFLICT));
}

/* The empty job waits for any running tick, so that the response has the final tick number. */
void pause_begin(api_call *self)
{
    host_pause(api_host(self), true);
    host_run_job(api_host(self), api_await(self, HTTP_UNAVAILABLE));
}

void resume_begin(api_call *self)
{
    host_pause(api_host(self), false);
}

void step_begin(api_call *self)
{
    uint32_t ticks = 1;
    if (argument_count(self, "ticks", 1, MAX_STEPS, &ticks))
        host_step(api_host(self), ticks, api_await(self, HTTP_UNAVAILABLE));
}
