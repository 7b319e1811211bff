#include "client_lib/core/event_channel.h"

#include "protocol/codec/event.h"

enum { MAX_MESSAGE_BYTES = 6000 /* the largest event fits */, ACK_INTERVAL_US = 250000 };

/* Events leave at a pace that, with its burst and some resends, is within the server's limit. */
enum { BYTES_PER_SECOND = 256 * 1024, BURST_US = 500000 };

bool event_channel_set_catalog(event_channel *self, const catalog *components)
{
    for (sender from = 0; from < SENDER_COUNT; from++) {
        catalog_free_events(&self->bound[from]);
        if (!array_extend(&self->bound[from], components->events[from].count))
            return false;
    }
    return array_reserve(&self->block, components->event_words + 1);
}

void event_channel_free_delivered(event_channel *self)
{
    for (received_event *next; self->delivered; self->delivered = next) {
        next = self->delivered->next;
        free(self->delivered);
    }
}

void event_channel_free(event_channel *self)
{
    for (sender from = 0; from < SENDER_COUNT; from++)
        catalog_free_events(&self->bound[from]);
    array_free(&self->block);
    event_queue_free(&self->outgoing);
    event_channel_free_delivered(self);
    self->delivered = self->first; /* to free the undelivered ones too */
    event_channel_free_delivered(self);
}

void event_channel_reconnect(event_channel *self, bool new_epoch)
{
    if (new_epoch) {
        event_queue_free(&self->outgoing);
        self->received = 0;
    }
    event_queue_rewind(&self->outgoing);
    self->acked = 0;
}

/* The kind that has this description, among the server's or the bound ones, or NULL. */
static const event_kind *find_kind(const event_kinds *kinds, const event_kinds *bound,
                                   const tw_component *description, uint32_t *number)
{
    for (*number = 0; *number < kinds->count; ++*number) {
        if (kinds->items[*number].description == description)
            return &kinds->items[*number];
        if (bound->items[*number].description == description)
            return &bound->items[*number];
    }
    return NULL;
}

bool event_channel_send(event_channel *self, const catalog *components, const tw_component *kind,
                        const void *data, uint64_t tick, control_writer *writer, error *problem)
{
    const event_kinds *kinds = &components->events[FROM_CLIENT];
    uint32_t number;
    const event_kind *match = find_kind(kinds, &self->bound[FROM_CLIENT], kind, &number);
    if (!match)
        return error_fail(problem,
                          "%s is not an event that clients send, or is not in the client's options",
                          kind->name);
    if (!data && match->fields.leaves.count)
        return error_fail(problem, "no data was given for %s", kind->name);
    if (event_channel_unacked(self) == EVENT_CLIENT_WINDOW)
        return error_fail(problem, "%d events are waiting for the server already",
                          EVENT_CLIENT_WINDOW);

    layout_capture(&match->fields, data, self->block.items);
    misfit_log_add(self->misfits, FROM_CLIENT, kind,
                   layout_find_capture_misfit(&match->fields, data, self->block.items));
    /* A server that describes a list also reads a trimmed one. */
    event_put_trimmed(writer, kinds, &(event){ number, tick, self->block.items });
    return (!writer->out_of_memory &&
            event_queue_push(&self->outgoing, writer->bytes.items, writer->bytes.count)) ||
           error_fail(problem, "out of memory");
}

bool event_channel_write(event_channel *self, control_writer *writer, uint64_t now_us)
{
    if (self->paced_until_us < now_us)
        self->paced_until_us = now_us;
    if (self->paced_until_us < now_us + BURST_US &&
        event_queue_write(&self->outgoing, writer, MAX_MESSAGE_BYTES)) {
        self->paced_until_us += (uint64_t)writer->bytes.count * 1000000 / BYTES_PER_SECOND;
        return true;
    }
    if (self->acked == self->received || now_us < self->next_ack_us)
        return false;
    event_queue_write_ack(writer, self->acked = self->received);
    self->next_ack_us = now_us + ACK_INTERVAL_US;
    return true;
}

bool event_channel_receive(event_channel *self, const catalog *components,
                           const control_message *parsed, uint64_t latest_tick, error *problem)
{
    const event_kinds *kinds = &components->events[FROM_SERVER];
    msgpack_object_array new_events;
    if (!event_queue_read(parsed, self->received, &new_events))
        return error_fail(problem, "events are missing");
    for (uint32_t i = 0; i < new_events.size; i++, self->received++) {
        event decoded = { .block = self->block.items };
        if (!event_get(&new_events.ptr[i], kinds, &decoded))
            return error_fail(problem, "an event is malformed");
        const event_kind *bound = &self->bound[FROM_SERVER].items[decoded.kind];
        const event_kind *kind = bound->description ? bound : &kinds->items[decoded.kind];

        received_event *added = calloc(1, sizeof *added + kind->description->size);
        if (!added)
            return error_fail(problem, "out of memory");
        *added = (received_event){ NULL, kind->description, decoded.tick,
                                   decoded.tick < latest_tick ? decoded.tick : latest_tick };
        layout_store(&kind->fields, decoded.block, 0, added->data);
        misfit_log_add(self->misfits, FROM_SERVER, kind->description,
                       layout_find_store_misfit(&kind->fields, decoded.block, added->data));
        *(self->first ? &self->last->next : &self->first) = added;
        self->last = added;
    }
    return true;
}

bool event_channel_deliver(event_channel *self, render_state *render, double time)
{
    while (self->first && (double)self->first->due_tick <= time) {
        received_event *due = self->first;
        tw_change change = { 0, due->tick, TW_EVENT, .component = due->kind, .data = due->data };
        if (!array_push(&render->changes, change))
            return false;
        self->first = due->next;
        due->next = self->delivered;
        self->delivered = due;
    }
    return true;
}
