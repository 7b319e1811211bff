#include "server/hosting/fleet/placement.h"

#include "common/cli/clock.h"
#include "server/calls/routing_call.h"
#include "server/calls/store_call.h"
#include "server/hosting/fleet/remote_calls.h"

#include <math.h>

enum { MAX_WAIT_S = 8, FIRST_DELAY_US = 25000, MAX_DELAY_US = 400000 };

typedef struct placement {
    struct placement *next;
    router *owner;
    placement_request request;
    uint64_t daemon;
    uint64_t deadline_us, retry_us, delay_us;
} placement;

/* Choosing. */

static void refresh_own(const session_manager *manager, fleet_daemon *own)
{
    own->draining = manager->drain_deadline_us || !manager->net;
    own->sessions = manager->hosts.count > own->sessions ? manager->hosts.count : own->sessions;
}

static double load_of(const fleet_daemon *daemon)
{
    return fmax((double)daemon->players / daemon->max_players,
                (double)daemon->sessions / daemon->max_sessions);
}

static fleet_daemon *least_busy(router *self, uint32_t players)
{
    fleet *all = self->manager->fleet;
    fleet_daemon *best = NULL;
    for (uint32_t i = 0; i < all->daemons.count; i++) {
        fleet_daemon *each = &all->daemons.items[i];
        bool is_own = each->id == all->id;
        if (is_own)
            refresh_own(self->manager, each);
        if (fleet_daemon_has_room(each, players) && (is_own || *each->contact) &&
            (!best || load_of(each) < load_of(best) || (is_own && load_of(each) == load_of(best))))
            best = each;
    }
    return best;
}

uint64_t placement_choose(router *self, uint32_t players)
{
    fleet_daemon *chosen = least_busy(self, players);
    if (!chosen)
        return 0;
    chosen->sessions++;
    chosen->players += players;
    return chosen->id;
}

/* A daemon that has just started has no report yet, not even its own. */
static uint64_t find_candidate(const placement *self)
{
    const session_manager *manager = self->owner->manager;
    bool has_room_here =
        !manager->drain_deadline_us && manager->hosts.count < manager->config->max_sessions;
    const fleet_daemon *best = least_busy(self->owner, 1);
    if (has_room_here && (self->request.for_join || !best))
        return fleet_id(manager->fleet);
    return best ? best->id : 0;
}

/* Ending. */

static void succeed(placement *self)
{
    self->request.done(self->request.context, self->daemon, NULL);
    free(self);
}

static void fail_with(placement *self, tw_reply reply, enum tw_cause cause)
{
    reply.status = cause;
    self->request.done(self->request.context, 0, &reply);
    free(self);
}

static void fail(placement *self, enum tw_cause cause, const char *before, const char *after)
{
    error reason;
    error_set(&reason, "%s%s%s", before, self->request.session, after);
    fail_with(self, (tw_reply){ .outcome = TW_FAILED, .error = reason.text }, cause);
}

static void postpone(placement *self)
{
    uint64_t now_us = clock_now_us();
    if (now_us >= self->deadline_us || !self->owner->manager->net) {
        fail(self, TW_CAUSE_UNAVAILABLE, "no server has taken the session ", " in time");
        return;
    }
    self->retry_us = now_us + self->delay_us;
    self->delay_us = self->delay_us < MAX_DELAY_US ? 2 * self->delay_us : MAX_DELAY_US;
    self->next = self->owner->postponed;
    self->owner->postponed = self;
}

/* Starting the session. A conflict means that the daemon cannot have it just now. */

static void on_started(void *context, const tw_reply *reply)
{
    if (reply->outcome == TW_SUCCEEDED)
        succeed(context);
    else if (reply->conflict || reply->outcome == TW_OUTCOME_UNKNOWN)
        postpone(context);
    else
        fail_with(context, *reply, TW_CAUSE_UNAVAILABLE);
}

static void start_session(placement *self)
{
    const placement_request *request = &self->request;
    control_writer *writer = remote_call_begin(self->owner, "sessions", 5);
    control_put_text_entry(writer, "operation", "create");
    control_put_text_entry(writer, "session", request->session);
    call_put_texts_entry(writer, "settings", request->settings);
    control_put_number_entry(writer, "for_client", request->for_client);
    control_put_number_entry(writer, "guest_address", request->guest_address);
    remote_call_send(self->owner, self->daemon, request->caller, on_started, self);
}

/* Locating it. */

static void count_new_session(router *self, uint64_t daemon)
{
    fleet_daemons *all = &self->manager->fleet->daemons;
    for (uint32_t i = 0; i < all->count; i++)
        all->items[i].sessions += all->items[i].id == daemon;
}

static bool is_own(const placement *self)
{
    return self->daemon == fleet_id(self->owner->manager->fleet);
}

static bool is_reachable(const placement *self)
{
    const fleet_daemon *daemon = fleet_find(self->owner->manager->fleet, self->daemon);
    return is_own(self) || (daemon && daemon->is_responsive && daemon->max_players);
}

static bool is_ready(const placement *self, session_presence presence)
{
    const session_host *host = manager_find(self->owner->manager, self->request.session);
    return presence == PRESENCE_RUNNING && is_reachable(self) &&
           (!is_own(self) || router_is_here(host));
}

static void act_on_location(placement *self, session_presence presence)
{
    placement_goal goal = self->request.goal;
    if (presence == PRESENCE_NONE && (goal == PLACEMENT_CHECK || goal == PLACEMENT_RESTORE))
        fail(self, TW_CAUSE_NOT_FOUND, "there is no session named ", "");
    else if ((goal == PLACEMENT_LOCATE && presence != PRESENCE_RUNNING) ||
             (goal == PLACEMENT_FOLLOW && presence < PRESENCE_MOVING))
        fail(self, TW_CAUSE_ENDED, "no session named ", " is running");
    else if (goal <= PLACEMENT_LOCATE || (is_ready(self, presence) && !self->request.settings))
        succeed(self);
    else if (goal == PLACEMENT_FOLLOW || (self->daemon && !is_reachable(self)) ||
             (presence == PRESENCE_RUNNING && !is_ready(self, presence)))
        postpone(self);
    else if (!self->daemon)
        fail(self, TW_CAUSE_UNAVAILABLE, "no server has room for the session ", "");
    else
        start_session(self);
}

static void on_store_failed(placement *self, const tw_reply *reply)
{
    /* Games play on without the store for a lease, so a player who follows one must not be lost. */
    if (self->request.goal == PLACEMENT_FOLLOW && fleet_has_lease(self->owner->manager->fleet)) {
        postpone(self);
        return;
    }
    /* The store's own words may name its address, so a client does not get them. */
    const char *cause = self->request.for_client ? FLEET_NO_LEASE.text : reply->error;
    fail_with(self, (tw_reply){ .outcome = TW_FAILED, .error = cause, .conflict = reply->conflict },
              TW_CAUSE_UNAVAILABLE);
}

static void on_located(void *context, const tw_reply *reply)
{
    placement *self = context;
    if (reply->outcome != TW_SUCCEEDED) {
        on_store_failed(self, reply);
        return;
    }
    session_presence presence = (session_presence)reply->rows[0]->score;
    self->daemon = reply->rows[0]->version;
    if (self->request.goal >= PLACEMENT_RESTORE && presence != PRESENCE_RUNNING)
        count_new_session(self->owner, self->daemon);
    if (self->request.goal == PLACEMENT_CREATE_NEW) /* from now on the name is its own */
        self->request.goal = PLACEMENT_CREATE;
    act_on_location(self, presence);
}

static void ask_store(placement *self)
{
    const placement_request *request = &self->request;
    bool places = request->goal >= PLACEMENT_RESTORE;
    control_writer *writer = own_calls_begin(&self->owner->calls, STORE_SERVICE, 5);
    control_put_text_entry(writer, "operation", places ? ROUTING_PLACE : ROUTING_LOCATE);
    control_put_text_entry(writer, "session", request->session);
    control_put_number_entry(writer, "candidate", places ? find_candidate(self) : 0);
    control_put_number_entry(writer, "may_create", request->goal >= PLACEMENT_CREATE);
    control_put_number_entry(writer, "only_new", request->goal == PLACEMENT_CREATE_NEW);
    own_calls_send(&self->owner->calls, request->caller, on_located, self);
}

/* A host that is starting or leaving may have a crowd waiting, which need not poll the store. */
static void locate(placement *self)
{
    const placement_request *request = &self->request;
    const session_host *host = manager_find(self->owner->manager, request->session);
    if (!host || request->goal <= PLACEMENT_LOCATE || request->goal == PLACEMENT_CREATE_NEW) {
        ask_store(self);
        return;
    }
    self->daemon = fleet_id(self->owner->manager->fleet);
    act_on_location(self, PRESENCE_RUNNING);
}

void placement_start(router *self, const placement_request *request)
{
    error problem;
    placement *started = manager_check_name(request->session, &problem)
                             ? allocate_or_fail(sizeof *started, &problem)
                             : NULL;
    if (!started) {
        uint32_t cause = request->goal == PLACEMENT_RESTORE ? TW_CAUSE_NOT_FOUND : TW_CAUSE_OTHER;
        request->done(request->context, 0,
                      &(tw_reply){ .outcome = TW_FAILED, .status = cause, .error = problem.text });
        return;
    }
    double wait_s = MAX_WAIT_S + (request->for_join ? self->manager->config->lease_s : 0);
    *started =
        (placement){ NULL, self, *request, .deadline_us = clock_now_us() + microseconds(wait_s),
                     .delay_us = FIRST_DELAY_US };
    locate(started);
}

void placement_poll(router *self)
{
    placement *rest = self->postponed;
    uint64_t now_us = clock_now_us();
    self->postponed = NULL;
    for (placement *each; (each = rest);) {
        rest = each->next;
        if (!self->manager->net) {
            fail(each, TW_CAUSE_UNAVAILABLE, "the server stopped before it found the session ", "");
        } else if (now_us >= each->retry_us) {
            locate(each);
        } else {
            each->next = self->postponed;
            self->postponed = each;
        }
    }
}
