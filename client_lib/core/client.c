#include "client_lib/core/client.h"

#include "client_lib/core/join.h"
#include "client_lib/core/outgoing.h"
#include "client_lib/core/snapshots.h"
#include "common/base/text.h"
#include "common/base/validate.h"
#include "protocol/schema/description.h"
#include "protocol/wire/handshake.h"

/* How long stale entities stay after a welcome, if a small budget keeps the mirror incomplete. */
#define STALE_ENTITY_SECONDS 2

/* Likewise, how long an event waits for its state, and a stand-in for the server's entity. */
#define INCOMPLETE_SECONDS 2

/* How much later than predicted the server may spawn an entity, as after a lost input. */
#define LATE_SPAWN_SECONDS 0.25

static bool add_struct(tw_client *self, const tw_component *description, error *problem)
{
    if (!description_check(description, problem))
        return false;
    if (description->alignment > HEAP_ALIGNMENT)
        return error_fail(problem, "%s needs an alignment of at most %d in a client",
                          description->name, HEAP_ALIGNMENT);
    for (uint32_t i = 0; i < self->structs.count; i++)
        if (strcmp(self->structs.items[i]->name, description->name) == 0)
            return error_fail(problem, "the client's options list %s twice", description->name);
    return array_push(&self->structs, description) || error_fail(problem, "out of memory");
}

tw_client *client_create(const tw_client_options *options, void *context)
{
    tw_client *self = calloc(1, sizeof *self);
    if (!self || !msgpack_zone_init(&self->descriptions, 2048)) {
        free(self);
        return NULL;
    }
    self->context = context;
    self->verifies = options->verify != 0;
    self->lenient = options->lenient != 0;
    self->render.components = &self->mirror.components;
    self->render.blocks = &self->mirror.blocks;
    self->glides = (glide_set){ .predictions = &self->predictor, .render = &self->render };
    self->stand_ins =
        (stand_ins){ &self->mirror, &self->render, &self->predictor, .glides = &self->glides };
    self->render.misfits = self->events.misfits = &self->misfits;
    self->verifier.status = self->misfits.status = &self->status;
    self->status.misfit = self->misfits.last.text;
    self->status.waiting = self->waiting.text;
    self->status.found = "";
    self->status.session = self->welcome.session;
    self->status.game = self->game.name;
    self->status.mismatch = self->verifier.mismatch.text;

    error problem;
    for (const tw_component *const *each = options->components; each && *each; each++)
        if (self->state != TW_CLOSED && !add_struct(self, *each, &problem))
            client_close(self, &problem);
    return self;
}

void client_free(tw_client *self)
{
    if (!self)
        return;
    glides_clear(&self->glides);
    predictor_free(&self->predictor);
    input_buffer_free(&self->inputs);
    event_channel_free(&self->events);
    download_free(&self->download);
    stand_ins_free(&self->stand_ins);
    render_state_free(&self->render);
    verifier_clear(&self->verifier, &self->mirror);
    mirror_free(&self->mirror);
    fragments_free(&self->fragments);
    partial_records_free(&self->large_records);
    control_writer_free(&self->writer);
    array_free(&self->structs);
    free(self->found);
    msgpack_zone_destroy(&self->descriptions);
    free(self);
}

void *client_context(const tw_client *self)
{
    return self->context;
}

void client_skip_records(tw_client *self)
{
    self->skips_records = true;
}

enum tw_client_state client_state(const tw_client *self)
{
    return self->state;
}

/* Everything that has arrived is still delivered, such as an event that says who won. */
void client_close(tw_client *self, const error *reason)
{
    if (self->state == TW_CLOSED)
        return;
    self->state = TW_CLOSED;
    text_copy_printable(self->problem.text, sizeof self->problem.text, reason->text,
                        strlen(reason->text));
    self->status.cause = reason->cause;
    client_set_waiting(self, NULL);
    render_state_advance(&self->render, (double)self->mirror.tick);
    event_channel_abandon_requests(&self->events, "the client closed before the answer came");
    event_channel_deliver(&self->events, &self->render, true);
}

bool client_fail(tw_client *self, const error *problem)
{
    if (self->state != TW_CLOSED)
        self->problem = *problem;
    return false;
}

void client_set_waiting(tw_client *self, const error *reason)
{
    self->waiting = reason ? *reason : (error){ 0 };
}

void client_set_found(tw_client *self, const char *entries, size_t size)
{
    if (self->found)
        return;
    if (text_valid_length(entries, size) != size)
        client_close(self, &(error){ .text = "the server's list of sessions is not UTF-8" });
    else if ((self->found = calloc(size + 1, 1)))
        self->status.found = memcpy(self->found, entries, size);
    else
        client_close(self, ERROR_OUT_OF_MEMORY);
}

void client_set_resuming(tw_client *self)
{
    if (self->state == TW_CONNECTED)
        self->state = TW_RESUMING;
}

uint32_t client_grace_ms(const tw_client *self)
{
    return self->welcome.grace_ms;
}

void client_begin_poll(tw_client *self)
{
    glides_begin_poll(&self->glides);
    render_state_clear_changes(&self->render);
    self->next_change = 0;
    event_channel_free_delivered(&self->events);
    self->render.interpolates = self->mode & TW_INTERPOLATE;
    download_begin_poll(&self->download);
    self->step.entity = 0;
    if ((!self->render.interpolates &&
         !render_state_advance(&self->render, (double)self->mirror.tick)) ||
        (self->state != TW_CLOSED && !stand_ins_show(&self->stand_ins)))
        client_close(self, ERROR_OUT_OF_MEMORY);
}

static event_deadlines deadlines_of(const tw_client *self)
{
    return (event_deadlines){
        self->mirror.tick + self->welcome.snapshot_interval,
        self->mirror.tick + (uint64_t)INCOMPLETE_SECONDS * self->game.tick_rate,
    };
}

static bool receive_events(tw_client *self, const control_message *parsed, error *problem)
{
    return event_channel_receive(&self->events, &self->mirror.components, parsed,
                                 deadlines_of(self), problem);
}

/* An unknown type comes from a later version of the server, and is safe to skip. */
static bool receive_game_message(tw_client *self, const control_message *parsed,
                                 const message *received, error *problem)
{
    if (control_is(parsed, "audit"))
        return verifier_receive_audit(&self->verifier, &self->mirror, parsed, received->data,
                                      received->size, problem);
    if (control_is(parsed, "events"))
        return receive_events(self, parsed, problem);
    if (control_is(parsed, "payload"))
        return download_receive_header(&self->download, parsed, &self->render, problem);
    return !control_is(parsed, "heard") || event_queue_take_ack(&self->events.outgoing, parsed) ||
           error_fail(problem, "it heard events that were never sent");
}

static bool receive_control(tw_client *self, const control_message *parsed, const message *received,
                            error *problem)
{
    self->status.bytes_received += control_is(parsed, "audit") ? 0 : received->size;
    if (control_is(parsed, "goodbye")) {
        goodbye_read(parsed, problem);
        return false;
    }
    if (control_is(parsed, "welcome"))
        return client_receive_welcome(self, parsed, problem);
    return !client_has_joined(self) || receive_game_message(self, parsed, received, problem) ||
           error_fail(problem, "cannot follow the server: %s", problem->text);
}

static bool receive_message(tw_client *self, const message *received, error *problem)
{
    if (received->kind == MESSAGE_UNRELIABLE) {
        self->status.bytes_received += received->size;
        return !client_has_joined(self) || client_receive_packet(self, received, problem) ||
               error_fail(problem, "cannot follow the server: %s", problem->text);
    }
    control_message parsed;
    if (!control_parse(&parsed, received->data, received->size, problem))
        return error_fail(problem, "cannot follow the server: %s", problem->text);
    bool handled = receive_control(self, &parsed, received, problem);
    control_free(&parsed);
    return handled;
}

void client_receive(tw_client *self, const message *received)
{
    error problem;
    if (self->state != TW_CLOSED && !receive_message(self, received, &problem))
        client_close(self, &problem);

    if (self->status.tick != self->mirror.tick)
        event_channel_note_tick(&self->events, deadlines_of(self));
    self->status.tick = self->mirror.tick;
    self->status.complete = ack_window_is_complete(&self->sync.acks);
    if (self->status.complete && self->events.complete_tick != self->mirror.tick)
        event_channel_note_complete(&self->events, self->mirror.tick);
}

/* A spawn that was predicted for an earlier tick than this would have arrived by now. */
static uint64_t missed_spawn_tick(const tw_client *self)
{
    double rate = self->game.tick_rate;
    return (uint64_t)fmax(fmax((double)self->events.complete_tick - LATE_SPAWN_SECONDS * rate,
                               (double)self->mirror.tick - INCOMPLETE_SECONDS * rate),
                          0);
}

/* Moves the clock, the predictor and the render state to the time of this poll. */
static bool advance(tw_client *self, uint64_t now_us)
{
    double now = (double)now_us / 1e6;
    double elapsed = fmax(now - self->clock.now, 0);
    if (!self->clock.samples) /* A new clock starts at this poll. */
        self->clock.now = now;
    /* If a poll receives several ticks, the older ones waited for it, so they are not sampled. */
    if (client_has_snapshot(self) && self->mirror.tick != self->clock.newest_tick) {
        clock_sample_snapshot(&self->clock, self->mirror.tick, (double)self->tick_arrived_us / 1e6);
        VALIDATE(client_validate(self));
    }
    clock_advance(&self->clock, now);

    bool all_confirmed = ack_window_has_all_sent(&self->sync.acks) &&
                         (self->status.complete || self->sync.tick_has_records);
    predictor_reconcile(&self->predictor, &self->mirror, all_confirmed, elapsed);

    uint64_t deadline = self->welcome.tick + (uint64_t)STALE_ENTITY_SECONDS * self->game.tick_rate;
    if (self->sync.has_stale_entities && (self->status.complete || self->mirror.tick > deadline)) {
        self->sync.has_stale_entities = false;
        if (!render_state_remove_stale(&self->render, &self->mirror))
            return false;
    }
    render_state *render = &self->render;
    double time = render->interpolates ? self->clock.render_tick : (double)self->mirror.tick;
    if (!render_state_advance(render, time) ||
        !stand_ins_settle(&self->stand_ins, missed_spawn_tick(self)))
        return false;
    self->glides.predicted_time = self->clock.input_tick - 1;
    glides_advance(&self->glides, elapsed, self->game.tick_rate);
    return event_channel_deliver(&self->events, render, false) &&
           download_report_progress(&self->download, render);
}

void client_send(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    if (self->state == TW_CLOSED || !client_has_joined(self))
        return;
    if (!advance(self, now_us) ||
        (self->state == TW_CONNECTED && !client_write_outgoing(self, now_us, outbox)))
        client_close(self, ERROR_OUT_OF_MEMORY);

    tw_client_status *status = &self->status;
    status->drawn_tick = self->render.time;
    status->input_tick = self->inputs.tick;
    status->jitter_ms = 1000 * self->clock.jitter;
    status->delay_ms = self->render.interpolates ? 1000 * clock_render_delay(&self->clock) : 0;
    status->lead_ms = 1000 * clock_input_lead(&self->clock);
    status->corrections = self->predictor.corrections;
    status->events_waiting = event_channel_unacked(&self->events);
}

uint64_t client_next_send_us(const tw_client *self)
{
    if (self->state != TW_CONNECTED)
        return UINT64_MAX;
    double input_due = clock_input_due(&self->clock, self->inputs.tick + 1);
    bool has_input = self->inputs.active && isfinite(input_due);
    return earlier(has_input ? (uint64_t)(fmax(input_due, 0) * 1e6) : UINT64_MAX,
                   event_channel_due_us(&self->events));
}
