#include "client_lib/core/event_channel.h"

#include "client_lib/core/clock.h"
#include "protocol/codec/event.h"
#include "protocol/codec/request.h"

enum { MAX_MESSAGE_BYTES = 6000 /* the largest event fits */, ACK_INTERVAL_US = 250000 };

/* Events leave at a pace that, with its burst and some resends, is within the server's limit. */
enum { BYTES_PER_SECOND = 256 * 1024, BURST_US = 500000 };

enum { MAX_OPEN_REQUESTS = 256 };

/* The `due_tick` of an event whose wait begins with the next snapshot. */
#define NO_DEADLINE_YET UINT64_MAX

static void append(event_channel *self, received_event *added)
{
    *(self->first ? &self->last->next : &self->first) = added;
    self->last = added;
}

void event_channel_abandon_requests(event_channel *self, const char *reason)
{
    for (uint32_t i = 0; i < self->requests.count; i++) {
        self->requests.items[i]->change.data = reason;
        append(self, self->requests.items[i]);
    }
    array_free(&self->requests);
}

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
    event_channel_abandon_requests(self, "");
    event_channel_free_delivered(self);
    self->delivered = self->first; /* to free the undelivered ones too */
    event_channel_free_delivered(self);
}

void event_channel_reconnect(event_channel *self, bool new_epoch)
{
    if (new_epoch) {
        event_queue_free(&self->outgoing);
        self->received = 0;
        event_channel_abandon_requests(self, "the game was reloaded before the answer came");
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

/* Writes an event that the queue has room for. */
static bool encode(event_channel *self, const catalog *components, const tw_component *kind,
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
    return true;
}

static bool push(event_channel *self, const control_writer *item)
{
    return !item->out_of_memory &&
           event_queue_push(&self->outgoing, item->bytes.items, item->bytes.count);
}

bool event_channel_send(event_channel *self, const catalog *components, const tw_component *kind,
                        const void *data, uint64_t tick, control_writer *writer, error *problem)
{
    return encode(self, components, kind, data, tick, writer, problem) &&
           (push(self, writer) || error_fail(problem, "out of memory"));
}

uint32_t event_channel_request(event_channel *self, const catalog *components,
                               const tw_component *kind, const void *data, uint64_t tick,
                               control_writer *writer, error *problem)
{
    if (self->requests.count == MAX_OPEN_REQUESTS)
        return error_fail(problem, "%d requests are waiting for answers already",
                          MAX_OPEN_REQUESTS);
    if (!encode(self, components, kind, data, tick, writer, problem))
        return 0;

    uint32_t number = self->last_request % INT32_MAX + 1;
    control_writer item = { 0 };
    request_put(&item, number, writer);
    received_event *failure = calloc(1, sizeof *failure);
    bool queued =
        failure && array_reserve(&self->requests, self->requests.count + 1) && push(self, &item);
    control_writer_free(&item);
    if (!queued) {
        free(failure);
        return error_fail(problem, "out of memory");
    }
    failure->change = (tw_change){ .tick = tick, .kind = TW_UNANSWERED, .request = number };
    self->requests.items[self->requests.count++] = failure;
    return self->last_request = number;
}

uint64_t event_channel_due_us(const event_channel *self)
{
    if (self->outgoing.sent.count == self->outgoing.count)
        return UINT64_MAX;
    return self->paced_until_us < BURST_US ? 0 : self->paced_until_us - BURST_US + 1;
}

bool event_channel_write(event_channel *self, control_writer *writer, uint64_t now_us)
{
    if (self->paced_until_us < now_us)
        self->paced_until_us = now_us;
    if (event_channel_due_us(self) <= now_us &&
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

/* NULL on failure. */
static received_event *read_event(event_channel *self, const catalog *components,
                                  const msgpack_object *object, error *problem)
{
    const event_kinds *kinds = &components->events[FROM_SERVER];
    event decoded = { .block = self->block.items };
    if (!event_get(object, kinds, &decoded)) {
        error_set(problem, "an event is malformed");
        return NULL;
    }
    const event_kind *bound = &self->bound[FROM_SERVER].items[decoded.kind];
    const event_kind *kind = bound->description ? bound : &kinds->items[decoded.kind];
    received_event *added = allocate_or_fail(sizeof *added + kind->description->size, problem);
    if (!added)
        return NULL;
    added->change =
        (tw_change){ .tick = decoded.tick, .component = kind->description, .data = added->data };
    added->awaits_state = kinds->items[decoded.kind].description->after_state != 0;
    layout_store(&kind->fields, decoded.block, 0, added->data);
    misfit_log_add(self->misfits, FROM_SERVER, kind->description,
                   layout_find_store_misfit(&kind->fields, decoded.block, added->data));
    return added;
}

/* For an answer with no event. NULL on failure. */
static received_event *read_outcome(const answer *given, error *problem)
{
    size_t size = given->kind == ANSWER_GIVEN ? 0 : strlen(given->reason.text) + 1;
    received_event *added = allocate_or_fail(sizeof *added + size, problem);
    if (added)
        added->change =
            (tw_change){ .tick = given->tick,
                         .data = size ? memcpy(added->data, given->reason.text, size) : NULL };
    return added;
}

/* False if no such request is open. */
static bool close_request(event_channel *self, uint32_t number)
{
    for (uint32_t i = 0; i < self->requests.count; i++) {
        received_event **open = &self->requests.items[i];
        if ((*open)->change.request != number)
            continue;
        free(*open);
        memmove(open, open + 1, (--self->requests.count - i) * sizeof(received_event *));
        return true;
    }
    return false;
}

static void schedule(event_channel *self, received_event *added, event_deadlines deadlines)
{
    uint64_t tick = added->change.tick;
    if (!added->awaits_state) {
        added->due_tick = earlier(tick, deadlines.plain_tick);
    } else if (tick <= self->complete_tick) {
        added->due_tick = self->complete_tick;
        added->awaits_state = false;
    } else {
        /* After an outage the mirror is far behind, and a deadline by its tick may have passed. */
        added->due_tick =
            tick > deadlines.plain_tick ? NO_DEADLINE_YET : deadlines.after_state_tick;
        self->awaiting_state++;
    }
    append(self, added);
}

static bool receive_item(event_channel *self, const catalog *components, const msgpack_object *item,
                         event_deadlines deadlines, error *problem)
{
    static const uint32_t kinds[] = { [ANSWER_GIVEN] = TW_ANSWERED,
                                      [ANSWER_REFUSED] = TW_REFUSED,
                                      [ANSWER_MISSING] = TW_UNANSWERED };
    answer given;
    if (!answer_get(item, &given, &item))
        return error_fail(problem, "an event is malformed");
    received_event *added =
        item ? read_event(self, components, item, problem) : read_outcome(&given, problem);
    if (!added)
        return false;
    if (given.request && !close_request(self, given.request)) {
        free(added);
        return error_fail(problem, "it answered a request that is not open");
    }
    added->change.kind = given.request ? kinds[given.kind] : TW_EVENT;
    added->change.request = given.request;
    schedule(self, added, deadlines);
    return true;
}

bool event_channel_receive(event_channel *self, const catalog *components,
                           const control_message *parsed, event_deadlines deadlines, error *problem)
{
    msgpack_object_array new_events;
    if (!event_queue_read(parsed, self->received, &new_events))
        return error_fail(problem, "events are missing");
    for (uint32_t i = 0; i < new_events.size; i++, self->received++)
        if (!receive_item(self, components, &new_events.ptr[i], deadlines, problem))
            return false;
    return true;
}

void event_channel_note_tick(event_channel *self, event_deadlines deadlines)
{
    for (received_event *each = self->first; each && self->awaiting_state; each = each->next)
        if (each->due_tick == NO_DEADLINE_YET)
            each->due_tick = deadlines.after_state_tick;
}

void event_channel_note_complete(event_channel *self, uint64_t tick)
{
    self->complete_tick = tick;
    for (received_event *each = self->first; each && self->awaiting_state; each = each->next) {
        if (!each->awaits_state || each->change.tick > tick)
            continue;
        each->awaits_state = false;
        each->due_tick = earlier(tick, each->due_tick);
        self->awaiting_state--;
    }
}

static bool is_due(const received_event *self, const render_state *render)
{
    return (double)self->due_tick <= render->time || !(render->interpolates || self->awaits_state);
}

bool event_channel_deliver(event_channel *self, render_state *render, bool is_last)
{
    while (self->first && (is_last || is_due(self->first, render))) {
        received_event *due = self->first;
        if (!array_push(&render->changes, due->change))
            return false;
        self->awaiting_state -= due->awaits_state;
        self->first = due->next;
        due->next = self->delivered;
        self->delivered = due;
    }
    return true;
}
