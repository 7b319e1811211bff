#include "client_lib/core/exchange.h"

#include "protocol/codec/event.h"

enum {
    MAX_MESSAGE = 6000, /* which the largest event fits */
    ACKNOWLEDGE_AFTER_US = 250000,
};

bool exchange_prepare(exchange *self, const catalog *components)
{
    return array_extend(&self->bound[FROM_SERVER], components->events[FROM_SERVER].count) &&
           array_extend(&self->bound[FROM_CLIENT], components->events[FROM_CLIENT].count) &&
           array_reserve(&self->block, components->event_words + 1);
}

bool exchange_bind(exchange *self, const catalog *components, const tw_component *held, bool *found,
                   error *problem)
{
    for (sender from = 0; from < SENDER_COUNT; from++) {
        const event_kinds *kinds = &components->events[from];
        uint32_t number = catalog_find_event(kinds, held->name);
        if (number == kinds->count)
            continue;
        *found = true;
        event_kind *bound = &self->bound[from].items[number];
        bound->description = held;
        if (!layout_build_exact(&bound->shape, kinds->items[number].description, held, problem))
            return false;
    }
    return true;
}

void exchange_unbind(exchange *self)
{
    for (sender from = 0; from < SENDER_COUNT; from++)
        catalog_free_events(&self->bound[from]);
}

static void free_parcels(parcel **first)
{
    for (parcel *next; *first; *first = next) {
        next = (*first)->next;
        free(*first);
    }
}

void exchange_free(exchange *self)
{
    exchange_unbind(self);
    array_free(&self->block);
    event_queue_free(&self->outgoing);
    free_parcels(&self->first);
    free_parcels(&self->delivered);
}

void exchange_start_over(exchange *self)
{
    event_queue_free(&self->outgoing);
    self->received = self->acknowledged = 0;
}

bool exchange_queue(exchange *self, const catalog *components, const tw_component *kind,
                    const void *data, uint64_t tick, control_writer *writer, error *problem)
{
    const event_kinds *kinds = &components->events[FROM_CLIENT];
    event sent = { kind ? catalog_find_event(kinds, kind->name) : kinds->count, tick,
                   self->block.items };
    const event_kind *held = sent.kind < kinds->count ? &kinds->items[sent.kind] : NULL;
    if (held && held->description != kind)
        held = &self->bound[FROM_CLIENT].items[sent.kind];
    if (!held || held->description != kind)
        return error_fail(problem,
                          "%s is not an event that clients send, or is not in the client's options",
                          kind ? kind->name : "NULL");
    if (!data && held->shape.leaves.count)
        return error_fail(problem, "no data was given for %s", kind->name);
    if (self->outgoing.count - self->outgoing.heard.count == EVENT_CLIENT_WINDOW)
        return error_fail(problem, "%d events are waiting for the server already",
                          EVENT_CLIENT_WINDOW);

    layout_capture(&held->shape, data, sent.block);
    event_put(writer, kinds, &sent);
    return (!writer->out_of_memory &&
            event_queue_push(&self->outgoing, writer->bytes.items, writer->bytes.count)) ||
           error_fail(problem, "out of memory");
}

bool exchange_take(exchange *self, const catalog *components, const control_message *parsed,
                   uint64_t latest_tick, error *problem)
{
    const event_kinds *kinds = &components->events[FROM_SERVER];
    msgpack_object_array fresh;
    if (!event_queue_read(parsed, self->received, &fresh))
        return error_fail(problem, "events are missing");
    for (uint32_t i = 0; i < fresh.size; i++, self->received++) {
        event read = { .block = self->block.items };
        if (!event_get(&fresh.ptr[i], kinds, &read))
            return error_fail(problem, "an event is malformed");
        const event_kind *held = &self->bound[FROM_SERVER].items[read.kind];
        held = held->description ? held : &kinds->items[read.kind];

        parcel *made = calloc(1, sizeof *made + held->description->size);
        if (!made)
            return error_fail(problem, "out of memory");
        *made = (parcel){ NULL, held->description, read.tick,
                          read.tick < latest_tick ? read.tick : latest_tick };
        layout_store(&held->shape, read.block, 0, made->data);
        *(self->first ? &self->last->next : &self->first) = made;
        self->last = made;
    }
    return true;
}

bool exchange_deliver(exchange *self, stage *shown, double time)
{
    while (self->first && (double)self->first->due_tick <= time) {
        parcel *due = self->first;
        tw_change change = {
            .tick = due->tick, .kind = TW_EVENT, .component = due->kind, .data = due->data
        };
        if (!array_push(&shown->changes, change))
            return false;
        self->first = due->next;
        due->next = self->delivered;
        self->delivered = due;
    }
    return true;
}

void exchange_begin_poll(exchange *self)
{
    free_parcels(&self->delivered);
}

bool exchange_write(exchange *self, control_writer *writer, uint64_t now_us)
{
    if (event_queue_write(&self->outgoing, writer, MAX_MESSAGE))
        return true;
    if (self->acknowledged == self->received || now_us < self->acknowledge_at_us)
        return false;
    event_queue_write_ack(writer, self->acknowledged = self->received);
    self->acknowledge_at_us = now_us + ACKNOWLEDGE_AFTER_US;
    return true;
}
