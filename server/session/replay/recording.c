#include "server/session/replay/recording.h"

#include "server/session/replay/input_steps.h"
#include "server/spatial/host.h"

/* A malformed OPEN changes nothing but its connection, so it is left out. */
static void put_message(step_log *steps, const message *item)
{
    join_request request;
    if (item->kind == MESSAGE_OPEN && !join_read(item, &request, &(error){ 0 }))
        return;
    byte_writer *writer = steps_begin_item(steps);
    bytes_put_number(writer, item->kind);
    bytes_put_number(writer, item->connection);
    if (item->kind == MESSAGE_OPEN)
        steps_put_request(writer, &steps->record->secrets, request);
    else
        bytes_put_block(writer, item->data, item->size);
    steps_end_item(steps, ITEM_MESSAGE);
}

void recording_begin_tick(session *self, const message_batch *inbox)
{
    self->steps.count++;
    self->steps.is_in_step = true;
    bytes_put_number(steps_begin_item(&self->steps), self->tick);
    steps_end_item(&self->steps, ITEM_TICK);

    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind != MESSAGE_UNRELIABLE)
            put_message(&self->steps, &item);
}

static void set_searches_repeatable(session *self, bool must_repeat)
{
    if (spatial_of(self->world))
        spatial_set_repeatable(spatial_of(self->world), must_repeat);
}

void recording_end_step(session *self)
{
    self->is_new = self->steps.is_in_step = false;
    if (steps_are_exact(&self->steps))
        set_searches_repeatable(self, true);
    if (steps_are_recorded(&self->steps))
        hashes_record(self);
    self->out_of_memory |= self->steps.item.failed;
}

bool session_record_start(session *self, session_record *into, error *problem)
{
    if (!steps_are_exact(&self->steps)) {
        set_searches_repeatable(self, true);
        for (uint32_t i = 0; i < self->slots.all.count; i++) {
            input_steps_adopt(self, self->slots.all.items[i]);
            self->slots.all.items[i]->link_step = 0; /* it may be a predecessor's */
        }
        if (!hashes_open(self))
            return error_fail(problem, "out of memory");
    }
    self->steps.record = into;
    return true;
}

void session_record_stop(session *self)
{
    self->steps.record = NULL;
    if (self->steps.is_replaying)
        return;
    hashes_close(&self->hashes);
    set_searches_repeatable(self, false);
}
