#include "server/session/replay/steps.h"

#include <assert.h>

static const char HIDDEN_TOKEN[] = "(not recorded)";

void steps_free(step_log *self)
{
    array_free(&self->item.bytes);
    array_free(&self->secrets);
}

byte_writer *steps_begin_item(step_log *self)
{
    assert(steps_are_recorded(self));
    self->item.bytes.count = 0;
    return &self->item;
}

/* The count changes last, so that a crash handler finds only whole items. */
void steps_end_item(step_log *self, item_kind kind)
{
    byte_array *steps = &self->record->steps;
    const byte_array *payload = &self->item.bytes;
    if (!array_reserve(steps, (size_t)steps->count + 1 + BYTES_MAX_NUMBER + payload->count)) {
        self->item.failed = true;
        return;
    }
    uint8_t *end = steps->items + steps->count;
    end[0] = (uint8_t)kind;
    uint32_t head = 1 + bytes_store_number(end + 1, payload->count);
    if (payload->count)
        memcpy(end + head, payload->items, payload->count);
    steps->count += head + payload->count;
}

bool steps_next_item(byte_reader *steps, step_item *item)
{
    if (!steps->left)
        return false;
    item->kind = (item_kind)bytes_get_number(steps, INT8_MAX);
    item->payload = bytes_get_block(steps);
    return !steps->failed;
}

byte_writer *steps_begin_observation(step_log *self, uint64_t subject)
{
    bytes_put_number(steps_begin_item(self), subject);
    return &self->item;
}

bool steps_take_observation(step_log *self, item_kind kind, uint64_t subject, byte_reader *payload)
{
    byte_reader *cursor = &self->observations[kind - ITEM_FIRST_OBSERVATION], rest = *cursor;
    step_item next = { 0 };
    while (steps_next_item(&rest, &next) && next.kind != kind)
        *cursor = rest;
    if (next.kind != kind || bytes_get_number(&next.payload, UINT64_MAX) != subject)
        return false;
    *cursor = rest;
    *payload = next.payload;
    return true;
}

uint64_t steps_observe(step_log *self, item_kind kind, uint64_t subject, uint64_t actual)
{
    byte_reader recorded;
    if (steps_take_observation(self, kind, subject, &recorded))
        return bytes_get_number(&recorded, UINT64_MAX);
    if (steps_are_recorded(self)) {
        bytes_put_number(steps_begin_observation(self, subject), actual);
        steps_end_item(self, kind);
    }
    return actual;
}

static bool hide_token(byte_array *secrets, join_request *request)
{
    char *token = request->details.token;
    if (!*token)
        return true;
    byte_writer writer = { .bytes = *secrets };
    bytes_put_number(&writer, request->login);
    bytes_put_text(&writer, token);
    *secrets = writer.bytes;
    memcpy(token, HIDDEN_TOKEN, sizeof HIDDEN_TOKEN);
    return !writer.failed;
}

void steps_put_request(byte_writer *writer, byte_array *secrets, join_request request)
{
    message_batch encoded = { 0 };
    message open;
    if (hide_token(secrets, &request) && join_write(&encoded, 0, 0, &request) &&
        message_batch_next(&encoded, &(size_t){ 0 }, &open))
        bytes_put_block(writer, open.data, open.size);
    else
        writer->failed = true;
    message_batch_free(&encoded);
}

void steps_reveal_token(const step_log *self, join_request *request)
{
    login_details *details = &request->details;
    byte_reader secrets = { self->secrets.items, .left = self->secrets.count };
    while (secrets.left && steps_token_is_hidden(self, details->token)) {
        bool is_its_own = bytes_get_number(&secrets, UINT64_MAX) == request->login;
        const char *token = bytes_get_text(&secrets);
        if (is_its_own)
            snprintf(details->token, sizeof details->token, "%s", token);
    }
}

bool steps_token_is_hidden(const step_log *self, const char *token)
{
    return self->is_replaying && strcmp(token, HIDDEN_TOKEN) == 0;
}
