#include "server/hosting/transfers/arrival_list.h"

#include "common/cli/clock.h"
#include "server/hosting/fleet/redirects.h"
#include "server/hosting/transfers/transfer.h"

/* Longer than the source waits. */
enum { MAX_WAIT_S = TRANSFER_MAX_WAIT_S + 5 };

typedef struct arrival {
    struct arrival *next;
    arrival_list *owner;
    uint64_t number, deadline_us;
    char destination[TW_MAX_NAME + 1];
    uint64_t run;       /* of the destination */
    service_call *call; /* that has yet to be answered, or NULL */
    handoff party;      /* from an ARRIVE, whose rows are being written */
    bool has_rows;      /* they have been, which has raised their versions */
    host_request after_tick;
} arrival;

static arrival *find(const arrival_list *self, uint64_t number)
{
    arrival *each = self->first;
    while (each && each->number != number)
        each = each->next;
    return each;
}

static session_host *destination_of(const arrival *self)
{
    session_host *host = manager_find(self->owner->manager, self->destination);
    return host && host->runner.run == self->run && !host_is_closing(host) ? host : NULL;
}

/* With a failure, it frees the slots. */
static void finish(arrival *self, const char *failure)
{
    arrival **link = &self->owner->first;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    if (failure && destination_of(self))
        host_deliver_handoff(destination_of(self),
                             &(handoff){ HANDOFF_CANCEL, .transfer = self->number });
    if (self->call)
        service_call_finish(self->call, &(tw_reply){ .outcome = failure ? TW_FAILED : TW_SUCCEEDED,
                                                     .error = failure,
                                                     .conflict = failure && self->has_rows });
    free(self);
}

/* Reserving. A conflict tells the source to look for the session again. */

static void reserve(arrival_list *self, service_call *call, const handoff *contents)
{
    session_host *host = manager_find(self->manager, contents->session);
    error problem = { .text = "the session is moving to another server" };
    bool is_here = router_is_here(host);
    arrival *added = is_here && transfer_check_host(host, contents->session, &problem)
                         ? allocate_or_fail(sizeof *added, &problem)
                         : NULL;
    if (!added) {
        service_call_finish(
            call, &(tw_reply){ .outcome = TW_FAILED, .error = problem.text, .conflict = !is_here });
        return;
    }
    *added = (arrival){ self->first,
                        self,
                        contents->transfer,
                        clock_now_us() + microseconds(MAX_WAIT_S),
                        .run = host->runner.run,
                        call };
    memcpy(added->destination, host->report.name, sizeof added->destination);
    self->first = added;
    host_deliver_handoff(host, contents);
}

void arrival_list_reserved(arrival_list *self, const handoff *contents)
{
    arrival *found = find(self, contents->transfer);
    if (found && *contents->error) {
        finish(found, contents->error);
    } else if (found && found->call) {
        service_call_finish(found->call, &(tw_reply){ 0 });
        found->call = NULL;
    }
}

/* Arriving. The players are away until their clients have been redirected. A conflict tells the
 * source that they have not entered, but that their rows are one version on. */

static void enter(void *context, const char *failure)
{
    arrival *self = context;
    session_host *host = destination_of(self);
    error problem;
    if (failure || !transfer_check_host(host, self->destination, &problem)) {
        finish(self, failure ? failure : problem.text);
        return;
    }
    transfer_raise_versions(&self->party);
    for (uint32_t i = 0; i < self->party.count; i++) {
        handoff_player *each = &self->party.players[i];
        each->is_connected = false;
        each->transfers++;
        host_remember_login(host, each->login);
        redirects_forward(host->manager->router, each->login, NULL);
    }
    self->party.session = self->call->session; /* the source */
    host_deliver_handoff(host, &self->party);
    finish(self, NULL);
}

static void enter_between_ticks(arrival *self)
{
    self->after_tick = (host_request){ .done = enter, self };
    host_await_tick(destination_of(self), &self->after_tick);
}

static void on_rows_taken(void *context, const character_result *result)
{
    arrival *self = context;
    self->has_rows = transfer_holds_rows(&self->party, self->destination, result);
    if (self->has_rows)
        enter_between_ticks(self);
    else
        finish(self, result->failure ? result->failure : TRANSFER_NEWER_ROW);
}

static void arrive(arrival *self, service_call *call, const handoff *contents)
{
    character_step steps[HANDOFF_MAX_PARTY];
    self->call = call;
    self->party = *contents;
    character_request request = { self->destination,
                                  steps,
                                  transfer_takeover_steps(contents, self->destination, steps),
                                  RETRY_IF_IN_DOUBT,
                                  on_rows_taken,
                                  self };
    if (!destination_of(self))
        finish(self, "the session has ended");
    else if (!request.count)
        enter_between_ticks(self);
    else if (!character_queue_submit(self->owner->manager->characters, &request))
        finish(self, "the server is out of memory");
}

void arrival_list_start(arrival_list *self, service_call *call, const handoff *contents)
{
    arrival *found = find(self, contents->transfer);
    bool is_arrival = contents->kind == HANDOFF_ARRIVE;
    if (contents->count > HANDOFF_MAX_PARTY || (is_arrival && (!found || found->call))) {
        service_call_fail(call, TW_FAILED, "the slots are no longer held");
    } else if (is_arrival) {
        arrive(found, call, contents);
    } else if (contents->kind == HANDOFF_RESERVE && !found) {
        reserve(self, call, contents);
    } else {
        if (found && !found->party.players)
            finish(found, "the transfer was cancelled");
        service_call_finish(call, &(tw_reply){ 0 });
    }
}

void arrival_list_poll(arrival_list *self)
{
    for (arrival *each = self->first, *next; each; each = next) {
        next = each->next;
        if (!each->party.players &&
            (!self->manager->net || !destination_of(each) || clock_now_us() >= each->deadline_us))
            finish(each, "the session did not take the players");
    }
}
