#include "server/hosting/transfers/remote_transfer.h"

#include "common/cli/clock.h"
#include "server/hosting/fleet/placement.h"
#include "server/hosting/fleet/redirects.h"
#include "server/hosting/fleet/remote_calls.h"
#include "server/hosting/transfers/arrival_list.h"

static router *router_of(const transfer *self)
{
    return self->owner->manager->router;
}

static void send_handoff(transfer *self, handoff_kind kind, reply_handler *handler)
{
    handoff contents = { kind, self->number, self->destination, .players = self->party.players,
                         .count = handler ? self->party.count : 0 };
    handoff_write(remote_call_begin(router_of(self), ARRIVAL_SERVICE, HANDOFF_KEYS), &contents);
    remote_call_send(router_of(self), self->daemon, self->call->session, handler, self);
}

static void end_step(transfer *self)
{
    self->awaits_daemon = false;
    self->after_daemon(self);
}

/* Reserving. */

static void on_reserved(void *context, const tw_reply *reply)
{
    transfer *self = context;
    if (reply->conflict && !transfer_is_overdue(self)) {
        self->daemon = 0;
        remote_transfer_reserve(self, self->after_daemon);
        return;
    }
    if (reply->outcome != TW_SUCCEEDED)
        transfer_fail(self, "%s", reply->error);
    self->has_slots = true;
    end_step(self);
}

static void on_placed(void *context, uint64_t daemon, const tw_reply *failure)
{
    transfer *self = context;
    if (failure)
        transfer_fail(self, "%s", failure->error);
    if (transfer_has_failed(self) || daemon == fleet_id(self->owner->manager->fleet)) {
        end_step(self);
        return;
    }
    self->daemon = daemon;
    send_handoff(self, HANDOFF_RESERVE, on_reserved);
}

void remote_transfer_reserve(transfer *self, transfer_step *next)
{
    self->awaits_daemon = true;
    self->after_daemon = next;
    placement_start(router_of(self),
                    &(placement_request){ self->destination, self->call->session, PLACEMENT_RESTORE,
                                          .done = on_placed, self });
}

void remote_transfer_cancel(transfer *self)
{
    send_handoff(self, HANDOFF_CANCEL, NULL);
    self->daemon = 0;
}

/* Arriving. */

static void send_clients_on(transfer *self)
{
    session_host *source = host_table_caller(self->call);
    for (uint32_t i = 0; i < self->party.count; i++) {
        const handoff_player *each = &self->party.players[i];
        if (source)
            host_forget_login(source, each->login);
        redirects_forward(router_of(self), each->login, self->destination);
        if (each->is_connected)
            redirects_recall(router_of(self), (uint32_t)each->connection);
    }
    self->failure = (error){ 0 };
    end_step(self);
}

static void on_taken_back(void *context, const character_result *result)
{
    transfer *self = context;
    if (!transfer_holds_rows(&self->party, self->call->session, result)) {
        send_clients_on(self);
        return;
    }
    transfer_raise_versions(&self->party);
    end_step(self);
}

/* Without rows nothing can settle a doubt. The party then counts as gone, so it is never doubled.
 */
static void take_back(transfer *self, bool may_have_arrived)
{
    const char *source = self->call->session;
    character_step steps[HANDOFF_MAX_PARTY];
    character_request request = {
        source,       steps,         transfer_takeover_steps(&self->party, source, steps),
        RETRY_ALWAYS, on_taken_back, self
    };
    if (!request.count && !may_have_arrived)
        end_step(self);
    else if (!request.count || !character_queue_submit(self->owner->manager->characters, &request))
        send_clients_on(self);
}

static void on_arrived(void *context, const tw_reply *reply)
{
    transfer *self = context;
    if (reply->outcome == TW_SUCCEEDED) {
        send_clients_on(self);
        return;
    }
    transfer_fail(self, "%s", reply->error);
    if (reply->conflict)
        transfer_raise_versions(&self->party);
    take_back(self, reply->outcome != TW_FAILED);
}

void remote_transfer_take_back(transfer *self, transfer_step *next)
{
    self->awaits_daemon = true;
    self->after_daemon = next;
    take_back(self, false);
}

void remote_transfer_arrive(transfer *self, transfer_step *next)
{
    self->awaits_daemon = true;
    self->after_daemon = next;
    send_handoff(self, HANDOFF_ARRIVE, on_arrived);
}
