#include "server/hosting/heartbeat.h"

#include "common/cli/clock.h"
#include "server/calls/fleet_call.h"
#include "server/hosting/adoption.h"
#include "server/hosting/fleet/ownership.h"
#include "server/hosting/scheduling/shutdown.h"

#include <inttypes.h>
#include <jansson.h>

/* No session can have this name. */
#define CALLER "(fleet)"

#define STATE_FORMAT "{si si si si sb ss}"

enum { RENEWALS_PER_LEASE = 10 };

static uint64_t own_lease_us(const fleet *self)
{
    return microseconds(self->manager->config->lease_s);
}

/* This daemon's lease. */

/* The scheduler has stopped the ticks already. The players should look for their sessions anew. */
static void note_lapse(fleet *self)
{
    session_manager *manager = self->manager;
    if (self->has_lapsed == !fleet_has_lease(self))
        return;
    self->has_lapsed = !self->has_lapsed;
    if (!self->has_lapsed) {
        log_info("the lease is renewed, and the sessions run on");
        return;
    }
    log_error("the lease has lapsed, so the sessions stand still until it is renewed");
    for (uint32_t i = 0; manager->net && i < manager->hosts.count; i++)
        net_close_owned_by(manager->net, manager->hosts.items[i], &FLEET_NO_LEASE);
}

/* The worlds here are out of date, and nothing of them may be saved. */
static void close_as_revoked(fleet *self)
{
    session_manager *manager = self->manager;
    self->lease_end_us = 0;
    if (!manager->net)
        return;
    log_error("shutting down: the lease was revoked, and other daemons have the sessions");
    manager->lost_progress = true;
    for (uint32_t i = 0; i < manager->hosts.count; i++)
        shutdown_begin(manager->hosts.items[i], HOST_FAILING);
    manager_close(manager, FLEET_NO_LEASE.text);
}

/* The other daemons' leases. */

static void survey(fleet *self);

static void on_revoked(void *context, const tw_reply *reply)
{
    (void)context;
    if (reply->outcome == TW_SUCCEEDED && *reply->body)
        log_warning("revoked the lease of the daemon %s, which has stopped renewing it",
                    reply->body);
}

static void revoke_if_due(fleet *self, const fleet_daemon *daemon)
{
    if (daemon->id == self->id ||
        self->survey_sent_us < daemon->unchanged_since_us + daemon->lease_us)
        return;
    control_writer *writer = fleet_begin_call(self, FLEET_REVOKE, 2);
    control_put_number_entry(writer, "daemon", daemon->id);
    control_put_number_entry(writer, "renewals", daemon->renewals);
    own_calls_send(&self->calls, CALLER, on_revoked, NULL);
}

static void read_state(fleet_daemon *daemon, const char *json)
{
    json_t *state = json_loads(json, 0, NULL);
    const char *contact = "";
    int draining = false;
    json_unpack(state, STATE_FORMAT, "players", &daemon->players, "max_players",
                &daemon->max_players, "sessions", &daemon->sessions, "max_sessions",
                &daemon->max_sessions, "draining", &draining, "contact", &contact);
    daemon->draining = draining;
    snprintf(daemon->contact, sizeof daemon->contact, "%s", contact);
    json_decref(state);
}

static fleet_daemon read_daemon(const fleet *self, const tw_row *row, uint64_t now_us)
{
    fleet_daemon daemon = { row->version, .renewals = (uint64_t)row->score,
                            .lease_us = row->rank * 1000, .unchanged_since_us = now_us };
    const fleet_daemon *known = fleet_find(self, daemon.id);
    if (known && known->renewals == daemon.renewals && now_us < self->trusted_until_us)
        daemon.unchanged_since_us = known->unchanged_since_us;
    daemon.is_responsive = now_us < daemon.unchanged_since_us + daemon.lease_us / 3;
    read_state(&daemon, row->value);
    return daemon;
}

/* False if memory runs out. */
static bool read_daemons(fleet *self, const tw_reply *reply)
{
    uint64_t now_us = clock_now_us();
    fleet_daemons all = { 0 };
    if (!array_reserve(&all, reply->row_count))
        return false;
    for (uint32_t i = 0; i < reply->row_count && reply->rows[i]->version; i++)
        all.items[all.count++] = read_daemon(self, reply->rows[i], now_us);
    array_free(&self->daemons);
    self->daemons = all;
    self->trusted_until_us = now_us + own_lease_us(self) / 2;
    return true;
}

static void on_adopted(void *context, const tw_reply *reply)
{
    if (reply->outcome == TW_SUCCEEDED)
        survey(context);
}

static void act_on_survey(fleet *self, const tw_reply *reply)
{
    for (uint32_t i = 0; i < self->daemons.count; i++)
        revoke_if_due(self, &self->daemons.items[i]);
    adoption_settle(self, reply->rows + self->daemons.count,
                    reply->row_count - self->daemons.count);
    uint32_t share = adoption_share(self, (uint32_t)strtoul(reply->body, NULL, 10));
    if (share) {
        control_put_number_entry(fleet_begin_call(self, FLEET_ADOPT, 1), "limit", share);
        own_calls_send(&self->calls, CALLER, on_adopted, self);
    }
}

static void on_surveyed(void *context, const tw_reply *reply)
{
    fleet *self = context;
    self->is_surveying = false;
    if (reply->outcome != TW_SUCCEEDED || !read_daemons(self, reply))
        return;
    if (!fleet_find(self, self->id))
        close_as_revoked(self);
    else if (fleet_has_lease(self) && self->manager->net)
        act_on_survey(self, reply);
    if (self->wants_survey)
        survey(self);
}

static void survey(fleet *self)
{
    self->wants_survey = self->is_surveying;
    if (self->is_surveying || !self->manager->net)
        return;
    self->is_surveying = true;
    self->survey_sent_us = clock_now_us();
    fleet_begin_call(self, FLEET_SURVEY, 0);
    own_calls_send(&self->calls, CALLER, on_surveyed, self);
}

/* Renewing. */

static void on_renewed(void *context, const tw_reply *reply)
{
    fleet *self = context;
    self->is_renewing = false;
    if (!self->calls.services)
        return;
    if (reply->outcome == TW_SUCCEEDED)
        self->lease_end_us = self->renewal_sent_us + own_lease_us(self);
    else
        self->trusted_until_us = 0; /* the others' may be failing too */
    note_lapse(self);
    survey(self);
}

static char *write_state(const fleet *self)
{
    manager_report report = manager_describe(self->manager);
    json_t *state = json_pack(STATE_FORMAT, "players", report.players + report.away, "max_players",
                              report.config->port.max_clients, "sessions", report.sessions,
                              "max_sessions", report.config->max_sessions, "draining",
                              report.draining, "contact", self->contact);
    char *text = json_dumps(state, JSON_COMPACT);
    json_decref(state);
    return text;
}

static void beat(uv_timer_t *timer)
{
    fleet *self = timer->data;
    note_lapse(self);
    if (self->is_renewing || !self->manager->services)
        return;
    ownership_retry(self);
    char *state = write_state(self);
    if (!state)
        return;
    self->is_renewing = true;
    self->renewal_sent_us = clock_now_us();
    control_put_text_entry(fleet_begin_call(self, FLEET_RENEW, 1), "state", state);
    own_calls_send(&self->calls, CALLER, on_renewed, self);
    free(state);
}

static void on_sessions_offered(void *context, const char *text)
{
    (void)text;
    survey(context);
}

bool heartbeat_start(fleet *self)
{
    uv_timer_start(&self->timer, beat, 0, own_lease_us(self) / 1000 / RENEWALS_PER_LEASE);
    return fleet_listen(self, NOTICE_ADOPT, on_sessions_offered, self);
}
