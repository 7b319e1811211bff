/* Runs recorded steps. recording.c and checkpoint.c have the rest of replay.h. */
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/edits.h"
#include "server/session/replay/observations.h"

#include <inttypes.h>

/* One step, taken apart. */
typedef struct step {
    step_item head;
    message_batch inbox;
    byte_reader hashes;
    bool is_finished; /* it has hashes, so the session did not crash in it */
} step;

static bool add_message(session *self, byte_reader item, message_batch *inbox)
{
    message read = { .kind = (message_kind)bytes_get_number(&item, MESSAGE_HANDOFF) };
    read.connection = (uint32_t)bytes_get_number(&item, UINT32_MAX);
    byte_reader payload = bytes_get_block(&item);
    read.data = payload.at;
    read.size = payload.left;

    join_request request;
    if (read.kind == MESSAGE_OPEN && join_read(&read, &request, &(error){ 0 })) {
        steps_reveal_token(&self->steps, &request);
        return join_write(inbox, read.connection, 0, &request);
    }
    return message_batch_add(inbox, &read);
}

/* Leaves `steps` at the start of the next step. */
static bool read_step(session *self, byte_reader *steps, step *read, error *problem)
{
    step_log *log = &self->steps;
    bool has_head = steps_next_item(steps, &read->head) &&
                    (read->head.kind == ITEM_TICK || read->head.kind == ITEM_EDIT);
    byte_reader items = *steps;
    step_item item;
    for (byte_reader rest = *steps; has_head && !read->is_finished && rest.left; *steps = rest) {
        if (!steps_next_item(&rest, &item))
            return error_fail(problem, "a step is cut short");
        if (item.kind == ITEM_TICK || item.kind == ITEM_EDIT)
            break;
        if (item.kind == ITEM_MESSAGE && !add_message(self, item.payload, &read->inbox))
            return error_fail(problem, "out of memory");
        if (item.kind == ITEM_LINK)
            observations_apply_link(self, item.payload);
        if (item.kind == ITEM_INPUTS)
            log->inputs = item.payload;
        read->hashes = item.payload;
        read->is_finished = item.kind == ITEM_HASHES;
    }
    items.left -= steps->left;
    for (size_t i = 0; i < COUNT_OF(log->observations); i++)
        log->observations[i] = items;
    return has_head || error_fail(problem, "a step is malformed");
}

static bool run_tick(session *self, step *read, error *problem)
{
    uint64_t tick = bytes_get_number(&read->head.payload, UINT64_MAX);
    if (tick != self->tick && self->stage != STAGE_ENDED)
        return error_fail(problem, "a step is for tick %" PRIu64 ", but tick %" PRIu64 " is next",
                          tick, self->tick);
    if (self->has_other_input)
        return error_fail(problem, "the game's input has other fields than it had when recorded");
    message_batch outbox = { 0 };
    bool ticked = session_tick(self, 0, &read->inbox, &outbox, problem);
    message_batch_free(&outbox);
    return ticked;
}

static bool run_step(session *self, step *read, error *problem)
{
    if (self->stage != STAGE_BROKEN &&
        !(read->head.kind == ITEM_TICK ? run_tick(self, read, problem)
                                       : edits_replay(self, read->head.payload, problem)))
        return false;
    return self->stage != STAGE_BROKEN || error_fail(problem, "%s", self->end_reason.text);
}

replay_status session_replay(session *self, const uint8_t *steps, size_t size, size_t *cursor,
                             error *problem)
{
    assert(self->steps.is_replaying && *cursor < size);
    byte_reader reader = { steps + *cursor, .left = size - *cursor };
    step read = { 0 };
    self->steps.is_in_step = true;
    bool has_run = read_step(self, &reader, &read, problem) && run_step(self, &read, problem);
    *cursor = size - reader.left;
    self->steps.is_in_step = false;
    self->steps.inputs = (byte_reader){ 0 };
    memset(self->steps.observations, 0, sizeof self->steps.observations);
    message_batch_free(&read.inbox);
    if (!has_run)
        return REPLAY_FAILED;
    return read.is_finished ? hashes_compare(self, read.hashes, problem) : REPLAY_SAME;
}

bool session_give_secrets(session *self, const uint8_t *secrets, size_t size)
{
    byte_writer copy = { .bytes = self->steps.secrets };
    copy.bytes.count = 0;
    bytes_put(&copy, secrets, size);
    self->steps.secrets = copy.bytes;
    for (uint32_t i = 0; i < self->waiting_logins.count; i++)
        steps_reveal_token(&self->steps, &self->waiting_logins.items[i]->request);
    return !copy.failed;
}

bool session_go_live(session *self, uint64_t run, error *problem)
{
    assert(self->steps.is_replaying);
    self->steps.is_replaying = false;
    array_free(&self->steps.secrets);
    if (!self->steps.record)
        session_record_stop(self);
    else if (!hashes_open(self))
        return error_fail(problem, "out of memory");
    session_edit(self, &(edit){ EDIT_RESTART, .run = run }, problem);
    if (self->stage == STAGE_BROKEN)
        return error_fail(problem, "%s", self->end_reason.text);
    return !self->out_of_memory || error_fail(problem, "out of memory");
}

bool session_is_replaying(const session *self)
{
    return self->steps.is_replaying;
}

bool session_wants_recording(const session *self)
{
    return self->wants_recording;
}

uint64_t session_last_tick_of(const uint8_t *steps, size_t size, uint64_t before)
{
    step_item item;
    for (byte_reader reader = { steps, .left = size }; steps_next_item(&reader, &item);)
        if (item.kind == ITEM_TICK)
            before = bytes_get_number(&item.payload, UINT64_MAX);
    return before;
}
