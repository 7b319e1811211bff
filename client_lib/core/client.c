#include "client_lib/core/state.h"

#include "common/base/text.h"
#include "protocol/schema/description.h"
#include "protocol/wire/handshake.h"

#include <math.h>

#define ORPHANS_LAST_SECONDS 2 /* where a budget keeps the mirror from being complete */

static bool take_options(tw_client *self, const tw_client_options *options, error *problem)
{
    self->verifies = options->verify != 0;
    self->lenient = options->lenient != 0;
    for (const tw_component *const *each = options->components; each && *each; each++) {
        if (!description_check(*each, problem))
            return false;
        if ((*each)->alignment > alignof(max_align_t))
            return error_fail(problem, "%s needs an alignment of at most %zu in a client",
                              (*each)->name, alignof(max_align_t));
        for (uint32_t i = 0; i < self->wanted.count; i++)
            if (strcmp(self->wanted.items[i]->name, (*each)->name) == 0)
                return error_fail(problem, "the client's options list %s twice", (*each)->name);
        if (!array_push(&self->wanted, *each))
            return error_fail(problem, "out of memory");
    }
    return true;
}

tw_client *client_create(const tw_client_options *options, void *transport)
{
    tw_client *self = calloc(1, sizeof *self);
    if (!self || !msgpack_zone_init(&self->descriptions, 2048)) {
        free(self);
        return NULL;
    }
    self->transport = transport;
    self->shown = (stage){ .components = &self->held.components, .blocks = &self->held.blocks };
    self->status.game = self->game.name;
    self->status.mismatch = self->checks.mismatch.text;

    error problem;
    if (!take_options(self, options, &problem))
        client_close(self, &problem);
    return self;
}

void client_free(tw_client *self)
{
    if (!self)
        return;
    predictor_free(&self->ahead);
    hands_free(&self->controls);
    exchange_free(&self->events);
    stage_free(&self->shown);
    verifier_free(&self->checks, &self->held);
    mirror_free(&self->held);
    pieces_free(&self->partial);
    control_writer_free(&self->message);
    array_free(&self->wanted);
    msgpack_zone_destroy(&self->descriptions);
    free(self);
}

void *client_context(const tw_client *self)
{
    return self->transport;
}

enum tw_client_state client_state(const tw_client *self)
{
    return self->state;
}

/* Whatever had arrived is still delivered, such as the event that says who won. */
void client_close(tw_client *self, const error *reason)
{
    if (self->state == TW_CLOSED)
        return;
    self->state = TW_CLOSED;
    text_copy_printable(self->problem.text, sizeof self->problem.text, reason->text,
                        strlen(reason->text));
    self->status.cause = reason->cause;
    stage_advance(&self->shown, (double)self->held.tick);
    exchange_deliver(&self->events, &self->shown, INFINITY);
}

void client_set_resuming(tw_client *self)
{
    if (self->state == TW_CONNECTED)
        self->state = TW_RESUMING;
}

uint32_t client_grace_ms(const tw_client *self)
{
    return self->answer.grace_ms;
}

/* Receiving. */

/* A type that is not known is from a later version, and safe to skip. */
static bool take_news(tw_client *self, const control_message *parsed, const message *item,
                      error *problem)
{
    if (control_is(parsed, "audit"))
        return verifier_take_audit(&self->checks, &self->held, parsed, item->data, item->size,
                                   problem);
    if (control_is(parsed, "events"))
        return exchange_take(&self->events, &self->held.components, parsed, self->held.tick + 1,
                             problem);
    return !control_is(parsed, "heard") || event_queue_take_ack(&self->events.outgoing, parsed) ||
           error_fail(problem, "it heard events that were never sent");
}

static bool take_message(tw_client *self, const control_message *parsed, const message *item,
                         error *problem)
{
    self->status.bytes_received += control_is(parsed, "audit") ? 0 : item->size;
    if (control_is(parsed, "goodbye")) {
        goodbye_read(parsed, problem);
        return false;
    }
    if (control_is(parsed, "welcome"))
        return client_take_welcome(self, parsed, problem);
    return !client_has_joined(self) || take_news(self, parsed, item, problem) ||
           error_fail(problem, "cannot follow the server: %s", problem->text);
}

static bool take_letter(tw_client *self, const message *item, error *problem)
{
    if (item->kind == MESSAGE_UNRELIABLE) {
        self->status.bytes_received += item->size;
        return !client_has_joined(self) || client_take_packet(self, item, problem) ||
               error_fail(problem, "cannot follow the server: %s", problem->text);
    }
    control_message parsed;
    if (!control_parse(&parsed, item->data, item->size, problem))
        return error_fail(problem, "cannot follow the server: %s", problem->text);
    bool taken = take_message(self, &parsed, item, problem);
    control_free(&parsed);
    return taken;
}

void client_begin_poll(tw_client *self)
{
    stage_drop_changes(&self->shown);
    self->changes_taken = 0;
    exchange_begin_poll(&self->events);
    self->shown.delayed = self->mode & TW_INTERPOLATE;
    if (!self->shown.delayed && !stage_advance(&self->shown, (double)self->held.tick))
        client_close(self, ERROR_OUT_OF_MEMORY);
}

void client_receive(tw_client *self, const message *item)
{
    error problem;
    if (self->state != TW_CLOSED && !take_letter(self, item, &problem))
        client_close(self, &problem);

    tw_client_status *status = &self->status;
    status->tick = self->held.tick;
    status->complete = receipts_complete(&self->current.arrivals);
    status->verified = self->checks.verified;
    status->mismatches = self->checks.mismatches;
}

/* The rest of a poll. */

static bool advance(tw_client *self, uint64_t now_us)
{
    tick_clock *time = &self->time;
    double now = (double)now_us / 1e6;
    double elapsed = fmax(now - time->now, 0);
    /* Of the ticks that one poll finds, only the newest says much about when they arrive. */
    bool heard = client_hears_ticks(self) && self->held.tick != time->newest_tick;
    if (!time->samples) /* a new clock has yet to learn the time */
        time->now = now;
    if (heard)
        clock_hear(time, self->held.tick, (double)self->tick_arrived_us / 1e6);
    clock_advance(time, now);

    if (receipts_whole(&self->current.arrivals) &&
        (self->status.complete || self->current.tick_has_records))
        predictor_confirm_all(&self->ahead, &self->held);
    predictor_check(&self->ahead, &self->held, elapsed);

    bool waited =
        self->held.tick > self->answer.tick + (uint64_t)ORPHANS_LAST_SECONDS * self->game.tick_rate;
    if (self->current.has_orphans && (self->status.complete || waited) &&
        !client_dismiss_orphans(self))
        return false;
    return stage_advance(&self->shown,
                         self->shown.delayed ? time->drawn : (double)self->held.tick) &&
           exchange_deliver(&self->events, &self->shown,
                            self->shown.delayed ? self->shown.time : INFINITY);
}

static bool post_message(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    message item = { .kind = MESSAGE_RELIABLE,
                     .time_us = now_us,
                     .data = self->message.bytes.items,
                     .size = self->message.bytes.count };
    self->status.bytes_sent += item.size;
    return !self->message.out_of_memory && message_batch_add(outbox, &item);
}

static bool post_all(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    if (!self->current.ready_sent) {
        self->current.ready_sent = true;
        self->current.ready_us = now_us;
        control_begin(&self->message, "ready", 1);
        control_put_number_entry(&self->message, "tick", self->answer.tick);
        if (!post_message(self, now_us, outbox))
            return false;
    }
    while (exchange_write(&self->events, &self->message, now_us))
        if (!post_message(self, now_us, outbox))
            return false;
    return !client_hears_ticks(self) || client_post_report(self, now_us, outbox);
}

void client_send(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    if (self->state == TW_CLOSED || !client_has_joined(self))
        return;
    if (!advance(self, now_us) || (self->state == TW_CONNECTED && !post_all(self, now_us, outbox)))
        client_close(self, ERROR_OUT_OF_MEMORY);

    tw_client_status *status = &self->status;
    status->drawn_tick = self->shown.time;
    status->input_tick = self->controls.tick;
    status->jitter_ms = 1000 * self->time.jitter;
    status->delay_ms = self->shown.delayed ? 1000 * clock_delay(&self->time) : 0;
    status->lead_ms = 1000 * clock_lead(&self->time);
    status->corrections = self->ahead.corrections;
    status->events_waiting = self->events.outgoing.count - self->events.outgoing.heard.count;
}
