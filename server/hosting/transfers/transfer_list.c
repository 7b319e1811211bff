#include "server/hosting/transfers/transfer_list.h"

#include "server/hosting/fleet/router.h"
#include "server/hosting/host/host_journal.h"
#include "server/hosting/scheduling/scheduler.h"
#include "server/hosting/transfers/remote_transfer.h"

#include <assert.h>

static session_host *source_of(const transfer *self)
{
    return host_table_caller(self->call);
}

static session_host *destination_of(const transfer *self)
{
    session_host *host = manager_find(self->owner->manager, self->destination);
    return host && host->runner.run == self->destination_run ? host : NULL;
}

static bool is_ending(const session_host *host)
{
    return !host || host_is_closing(host) || host->report.stats.ended;
}

/* Another daemon checks its own session. */
static void check_destination(transfer *self, const session_host *host)
{
    error problem;
    if (!self->owner->manager->net)
        transfer_fail(self, "the server is shutting down");
    else if (!self->daemon && !transfer_check_host(host, self->destination, &problem))
        transfer_fail(self, "%s", problem.text);
    else if (self->stage != TRANSFER_ARRIVES && transfer_is_overdue(self))
        transfer_fail(self, "the transfer to %s took more than %d s", self->destination,
                      TRANSFER_MAX_WAIT_S);
}

static void cancel_slots(transfer *self)
{
    session_host *destination = destination_of(self);
    if (destination)
        host_deliver_handoff(destination, &(handoff){ HANDOFF_CANCEL, .transfer = self->number });
    self->destination_run = 0;
    if (self->daemon)
        remote_transfer_cancel(self);
}

static void finish(transfer *self)
{
    transfer **link = &self->owner->first;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    if (transfer_has_failed(self)) {
        cancel_slots(self);
        service_call_fail(self->call, TW_FAILED, "%s", self->failure.text);
    } else {
        service_call_finish(self->call, &(tw_reply){ .body = self->destination,
                                                     .body_size = strlen(self->destination) });
    }
    if (self->departure)
        service_call_finish(self->departure, &(tw_reply){ 0 });
    free(self);
}

/* The rows. */

static bool fits_row(const handoff_player *player)
{
    return strlen(player->character) <= HANDOFF_MAX_CHARACTER;
}

/* Starts one transaction for those of the party who have rows, if any has. */
static void write_rows(transfer *self, character_action action, retry_policy retry,
                       void (*done)(void *context, const character_result *result))
{
    character_step steps[HANDOFF_MAX_PARTY];
    character_request request = { self->call->session, steps, 0, retry, done, self };
    for (uint32_t i = 0; i < self->party.count && !transfer_has_failed(self); i++) {
        const handoff_player *each = &self->party.players[i];
        if (!fits_row(each))
            transfer_fail(self, "a character has %zu bytes of JSON, and the limit is %d",
                          strlen(each->character), HANDOFF_MAX_CHARACTER);
        if (each->has_row)
            steps[request.count++] = (character_step){ action, each->id, each->version,
                                                       self->destination, each->character };
    }
    if (transfer_has_failed(self) || !request.count)
        return;
    self->awaits_store = character_queue_submit(self->owner->manager->characters, &request);
    if (!self->awaits_store)
        transfer_fail(self, "the server is out of memory");
}

static bool was_written(transfer *self, const character_result *result)
{
    self->awaits_store = false;
    character_result seen = *result;
    seen.was_in_doubt |= self->is_resumed;
    if (transfer_holds_rows(&self->party, self->destination, &seen))
        return true;
    transfer_fail(self, "%s", result->failure ? result->failure : TRANSFER_NEWER_ROW);
    return false;
}

/* Arriving. */

/* The version rises, because the source may have told a claim that the old one is gone. The players
 * need not wait for these writes: whatever else concerns their rows is queued behind them. */
static void return_rows(transfer *self)
{
    const char *source = self->call->session;
    for (uint32_t i = 0; i < self->party.count; i++) {
        handoff_player *each = &self->party.players[i];
        character_step step = { CHARACTER_SET_HOLDER, each->id, each->version, source,
                                fits_row(each) ? each->character : NULL };
        if (each->has_row && source_of(self))
            host_journal_return(source_of(self), (handoff_player){ each->id, .character = step.data,
                                                                   each->version });
        if (each->has_row &&
            character_queue_submit(self->owner->manager->characters,
                                   &(character_request){ source, &step, 1, .retry = RETRY_ALWAYS }))
            each->version++;
    }
}

static void move_login(const transfer *self, handoff_player *player, session_host *from,
                       session_host *to)
{
    net *port = self->owner->manager->net;
    player->transfers++;
    player->is_connected &= from && port && net_move(port, (uint32_t)player->connection, to);
    if (player->is_connected)
        host_move_client(from, to);
    if (from)
        host_forget_login(from, player->login);
    host_remember_login(to, player->login);
}

/* The party enters `target`, unless that is NULL. */
static void settle(transfer *self, session_host *target)
{
    session_host *source = source_of(self);
    for (uint32_t i = 0; target && i < self->party.count; i++)
        move_login(self, &self->party.players[i], source, target);
    if (target)
        host_deliver_handoff(target,
                             &(handoff){ HANDOFF_ARRIVE, self->number, self->call->session,
                                         .players = self->party.players, self->party.count });
    if (source) {
        const char *name = target ? target->report.name : self->destination;
        if (target != source)
            host_log(source, LOG_INFO, " sent a party of %u to %s", self->party.count, name);
        host_deliver_handoff(source, &(handoff){ HANDOFF_SETTLED, self->number, .session = name });
        source->in_transit--;
    }
    finish(self);
}

static void settle_remote(transfer *self)
{
    settle(self, transfer_has_failed(self) ? source_of(self) : NULL);
}

static void arrive(void *context, const char *failure)
{
    transfer *self = context;
    if (failure)
        transfer_fail(self, "%s", failure);
    check_destination(self, destination_of(self));
    if (self->owner->manager->will_restart) {
        finish(self); /* the source's journal has the party, for the next process */
    } else if (transfer_has_failed(self) && self->is_handed_over && self->owner->manager->router) {
        remote_transfer_take_back(self, settle_remote);
    } else if (transfer_has_failed(self)) {
        return_rows(self);
        settle(self, source_of(self));
    } else if (self->daemon) {
        remote_transfer_arrive(self, settle_remote);
    } else {
        settle(self, destination_of(self));
    }
}

static void arrive_between_ticks(transfer *self)
{
    self->after_tick = (host_request){ .done = arrive, self };
    host_await_tick(transfer_has_failed(self) ? NULL : destination_of(self), &self->after_tick);
}

static void on_holder_set(void *context, const character_result *result)
{
    transfer *self = context;
    self->is_handed_over = was_written(self, result);
    if (self->is_handed_over)
        transfer_raise_versions(&self->party);
    else if (self->is_resumed) /* they have been claimed since, so the journal's copies are stale */
        self->party.count = 0;
    arrive_between_ticks(self);
}

static transfer *find(const transfer_list *self, uint64_t number)
{
    transfer *each = self->first;
    while (each && each->number != number)
        each = each->next;
    return each;
}

/* The party departed in an earlier process, so it has no connections, and no slots are held. */
static void resume(transfer_list *self, service_call *call, const handoff *contents)
{
    transfer *moving = contents->count <= HANDOFF_MAX_PARTY ? malloc(sizeof *moving) : NULL;
    if (!moving) {
        host_lose_call(call);
        return;
    }
    const session_host *destination = manager_find(self->manager, contents->session);
    *moving = (transfer){ self->first,
                          self,
                          contents->transfer,
                          TRANSFER_ARRIVES,
                          call,
                          .party = *contents,
                          .destination = contents->session,
                          .destination_run = destination ? destination->runner.run : 0,
                          .is_resumed = true };
    self->first = moving;
    for (uint32_t i = 0; i < contents->count; i++)
        moving->party.players[i].is_connected = false;
    source_of(moving)->in_transit++;
    write_rows(moving, CHARACTER_SET_HOLDER, RETRY_ALWAYS, on_holder_set);
    if (!moving->awaits_store)
        arrive_between_ticks(moving);
}

void transfer_list_departed(transfer_list *self, service_call *call, const handoff *contents)
{
    transfer *moving = find(self, contents->transfer);
    if (!moving) {
        resume(self, call, contents);
        return;
    }
    assert(moving->stage == TRANSFER_DEPARTS);
    moving->departure = call;
    if (*contents->error) {
        transfer_fail(moving, "%s", contents->error);
        finish(moving);
        return;
    }
    moving->stage = TRANSFER_ARRIVES;
    moving->party = *contents;
    if (source_of(moving))
        source_of(moving)->in_transit++;
    check_destination(moving, destination_of(moving));
    write_rows(moving, CHARACTER_SET_HOLDER, RETRY_IF_IN_DOUBT, on_holder_set);
    if (!moving->awaits_store)
        arrive_between_ticks(moving);
}

/* Preparing. */

static void depart_when_ready(transfer *self)
{
    session_host *source = source_of(self);
    if (self->awaits_daemon)
        return;
    if (is_ending(source))
        transfer_fail(self, "the session %s is ending", self->call->session);
    check_destination(self, destination_of(self));
    if (transfer_has_failed(self))
        cancel_slots(self);
    if (self->awaits_store)
        return;
    if (transfer_has_failed(self)) {
        finish(self);
    } else if (self->has_slots) {
        self->stage = TRANSFER_DEPARTS;
        for (uint32_t i = 0; i < self->party.count; i++)
            self->party.players[i].character = NULL;
        host_deliver_handoff(source,
                             &(handoff){ HANDOFF_DEPART, self->number, self->destination,
                                         .players = self->party.players, self->party.count });
    }
}

static void on_data_written(void *context, const character_result *result)
{
    was_written(context, result);
    depart_when_ready(context);
}

void transfer_list_reserved(transfer_list *self, service_call *call, const handoff *contents)
{
    transfer *moving = find(self, contents->transfer);
    if (moving && *contents->error)
        transfer_fail(moving, "%s", contents->error);
    if (moving) {
        moving->has_slots = true;
        depart_when_ready(moving);
    }
    service_call_finish(call, &(tw_reply){ 0 });
}

/* It restores a dormant session, but never makes a new world. */
static session_host *find_or_restore(session_manager *manager, const char *name, error *problem)
{
    session_host *host = manager_find(manager, name);
    if (!host && host_table_check_exists(manager, name, problem) &&
        (host = host_table_create(manager, name, NULL, ORIGIN_GAME, problem)))
        scheduler_create(host);
    return host;
}

static void reserve_slots(transfer *self)
{
    session_host *host = find_or_restore(self->owner->manager, self->destination, &self->failure);
    check_destination(self, host);
    if (transfer_has_failed(self))
        return;
    self->destination_run = host->runner.run;
    host_deliver_handoff(host, &(handoff){ HANDOFF_RESERVE, self->number,
                                           .players = self->party.players, self->party.count });
}

static void on_daemon_found(transfer *self)
{
    if (!self->daemon && !transfer_has_failed(self))
        reserve_slots(self);
    depart_when_ready(self);
}

static bool may_be_elsewhere(const transfer *self)
{
    const session_manager *manager = self->owner->manager;
    return manager->router && !router_is_here(manager_find(manager, self->destination));
}

void transfer_list_start(transfer_list *self, service_call *call, const handoff *contents)
{
    transfer *added = malloc(sizeof *added);
    if (!added) {
        service_call_fail(call, TW_FAILED, "the server is out of memory");
        return;
    }
    assert(contents->count <= HANDOFF_MAX_PARTY);
    *added = (transfer){ self->first,
                         self,
                         ++self->started,
                         TRANSFER_PREPARES,
                         call,
                         .party = *contents,
                         .destination = contents->session };
    self->first = added;
    if (*contents->error)
        transfer_fail(added, "%s", contents->error);
    else if (source_of(added) && source_of(added)->successor)
        transfer_fail(added, "the session %s is moving to another server", call->session);
    else if (!may_be_elsewhere(added))
        reserve_slots(added);
    if (!transfer_has_failed(added))
        snprintf(call->summary, sizeof call->summary, "%u to %s", contents->count,
                 contents->session);
    write_rows(added, CHARACTER_SET_DATA, RETRY_NEVER, on_data_written);
    if (!transfer_has_failed(added) && may_be_elsewhere(added))
        remote_transfer_reserve(added, on_daemon_found);
    else
        depart_when_ready(added);
}

/* A source that does not tick must not hold the slots. If it goes on, its players come back. */
static void await_departure(transfer *self)
{
    check_destination(self, destination_of(self));
    if (transfer_has_failed(self))
        cancel_slots(self);
    if (!self->call->caller) {
        transfer_fail(self, "the session %s has ended", self->call->session);
        finish(self);
    }
}

void transfer_list_poll(transfer_list *self)
{
    for (transfer *each = self->first, *next; each; each = next) {
        next = each->next;
        if (each->stage == TRANSFER_PREPARES)
            depart_when_ready(each);
        else if (each->stage == TRANSFER_DEPARTS)
            await_departure(each);
    }
}
