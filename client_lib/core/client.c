#include "client_lib/core/state.h"

#include "protocol/base/text.h"
#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"

static bool take_options(tw_client *self, const tw_client_options *options, error *problem)
{
    self->verifies = options->verify != 0;
    for (const tw_component *const *each = options->components; each && *each; each++) {
        if (!description_check(*each, problem))
            return false;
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
    self->status.game = self->answer.game;
    self->status.mismatch = self->checks.mismatch.text;

    error problem;
    if (!take_options(self, options, &problem))
        client_close(self, problem.text);
    return self;
}

void client_free(tw_client *self)
{
    if (!self)
        return;
    verifier_free(&self->checks, &self->held);
    mirror_free(&self->held);
    pieces_free(&self->partial);
    layout_free(&self->bound_input_layout);
    array_free(&self->wanted);
    msgpack_zone_destroy(&self->descriptions);
    free(self);
}

void *client_transport(const tw_client *self)
{
    return self->transport;
}

enum tw_client_state client_state(const tw_client *self)
{
    return self->state;
}

void client_close(tw_client *self, const char *reason)
{
    if (self->state == TW_CLOSED)
        return;
    self->state = TW_CLOSED;
    text_copy_printable(self->problem.text, sizeof self->problem.text, reason, strlen(reason));
}

/* One struct may be both the game's input and a synced component. */
static bool bind_component(tw_client *self, const tw_component *wanted, error *problem)
{
    const catalog *components = &self->held.components;
    if (components->input && !self->bound_input &&
        strcmp(wanted->name, components->input->name) == 0) {
        self->bound_input = wanted;
        if (!layout_build(&self->bound_input_layout, components->input, wanted, AUDIENCE_OWNER,
                          problem))
            return false;
        if (catalog_find(components, wanted->name) == components->components.count)
            return true;
    }
    return mirror_bind(&self->held, wanted, problem);
}

static bool take_welcome(tw_client *self, const message *parsed, error *problem)
{
    if (!welcome_read(parsed, &self->answer, &self->held.components, &self->descriptions,
                      problem) ||
        !mirror_describe_columns(&self->held, problem))
        return false;
    for (uint32_t i = 0; i < self->wanted.count; i++)
        if (!bind_component(self, self->wanted.items[i], problem))
            return false;

    self->state = TW_CONNECTED;
    self->problem.text[0] = '\0';
    self->held.tick = self->answer.tick;
    self->status.player = self->answer.player;
    self->status.tick_rate = self->answer.tick_rate;
    self->status.input = self->held.components.input;
    self->status.position = tw_client_component_named(self, self->answer.position);
    return true;
}

static bool take_message(tw_client *self, const message *parsed, const letter *item, error *problem)
{
    if (message_is(parsed, "audit"))
        return verifier_take_audit(&self->checks, &self->held, parsed, item->data, item->size,
                                   problem);

    self->status.bytes_received += item->size;
    if (message_is(parsed, "goodbye")) {
        goodbye_read(parsed, problem);
        return false;
    }
    /* Any other type is from a later version, and safe to skip. */
    return !message_is(parsed, "welcome") || self->state != TW_CONNECTING ||
           take_welcome(self, parsed, problem);
}

static bool take_letter(tw_client *self, const letter *item, error *problem)
{
    if (item->kind == LETTER_UNRELIABLE) {
        self->status.bytes_received += item->size;
        /* One that overtakes the welcome cannot be read, and counts as lost. */
        return self->state != TW_CONNECTED || client_take_packet(self, item, problem) ||
               error_fail(problem, "cannot follow the server: %s", problem->text);
    }
    message parsed;
    if (!message_parse(&parsed, item->data, item->size, problem))
        return error_fail(problem, "cannot follow the server: %s", problem->text);
    bool taken = take_message(self, &parsed, item, problem);
    message_free(&parsed);
    return taken;
}

void client_begin_poll(tw_client *self)
{
    self->held.changes.count = 0;
    self->changes_taken = 0;
}

void client_receive(tw_client *self, const letter *item)
{
    error problem;
    if (self->state != TW_CLOSED && !take_letter(self, item, &problem))
        client_close(self, problem.text);

    tw_client_status *status = &self->status;
    status->tick = self->held.tick;
    status->complete = receipts_complete(&self->arrivals);
    status->snapshots_received = self->arrivals.received_count;
    status->snapshots_lost = self->arrivals.sent_count - self->arrivals.received_count;
    status->verified = self->checks.verified;
    status->mismatches = self->checks.mismatches;
}

void client_send(tw_client *self, uint64_t now_us, mailbag *outbox)
{
    if (self->state != TW_CLOSED && self->report_due && !client_post_report(self, now_us, outbox))
        client_close(self, "out of memory");
}

void client_lose(tw_client *self)
{
    if (self->state == TW_CONNECTED)
        self->state = TW_RESUMING;
}

uint32_t client_grace_ms(const tw_client *self)
{
    return self->answer.grace_ms;
}
