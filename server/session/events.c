#include "server/session/events.h"

#include "protocol/codec/event.h"
#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/state.h"

#include <math.h>

enum {
    MAX_BYTES_PER_TICK = 16 << 20,
    MAX_BYTES_PER_SEAT = 1 << 20,
    MAX_MESSAGE = 48 << 10, /* which the largest event fits */
    /* A client's window moves no faster than either of these, so that a game can pass on what one
     * player sends without burying the others. */
    HEARD_PER_SECOND = 100,
    HEARD_SHARE_OF_BUDGET = 8,
};

void events_free(postings *self)
{
    array_free(&self->all);
    array_free(&self->bytes);
    array_free(&self->witnesses);
    array_free(&self->block);
}

static bool append(postings *self, posting made, const uint8_t *bytes)
{
    made.offset = self->bytes.count;
    if (!array_reserve(&self->bytes, made.offset + made.size) || !array_push(&self->all, made))
        return false;
    memcpy(self->bytes.items + made.offset, bytes, made.size);
    self->bytes.count += made.size;
    return true;
}

bool events_copy(postings *self, const postings *from)
{
    for (uint32_t i = 0; i < from->all.count; i++)
        if (!append(self, from->all.items[i], from->bytes.items + from->all.items[i].offset))
            return false;
    return true;
}

static uint64_t *room_for_block(session *self)
{
    postings *unsorted = &self->unsorted;
    self->out_of_memory |= !array_reserve(&unsorted->block, session_catalog(self)->event_words + 1);
    return unsorted->block.items;
}

/* From the game. */

static bool post(tw_world *world, const char *function, posting made, const tw_component *kind,
                 const void *data)
{
    session *self = session_of(world, function);
    if (!self)
        return false;
    const event_kinds *kinds = &session_catalog(self)->events[FROM_SERVER];
    event sent = { .tick = self->tick, .block = room_for_block(self) };
    while (sent.kind < kinds->count && kinds->items[sent.kind].description != kind)
        sent.kind++;
    if (sent.kind == kinds->count)
        return ecs_fail(world, "%s is not among the game's server_events",
                        kind ? kind->name : "NULL");
    if (!data && kind->size)
        return ecs_fail(world, "%s was given no data for %s", function, kind->name);
    if (!sent.block)
        return false;
    if (!layout_capture(&kinds->items[sent.kind].shape, data, sent.block))
        ecs_raise(world,
                  "a field of the event %s is NaN, out of range or not UTF-8; clients get a value "
                  "that is sound",
                  kind->name);

    event_put(&self->message, kinds, &sent);
    made.size = self->message.bytes.count;
    if (self->unsorted.bytes.count + made.size > MAX_BYTES_PER_TICK)
        return ecs_fail(world, "one tick cannot send more than %d bytes of events",
                        MAX_BYTES_PER_TICK);
    return (!self->message.out_of_memory &&
            append(&self->unsorted, made, self->message.bytes.items)) ||
           ecs_fail(world, "out of memory");
}

bool tw_event_send(tw_world *world, tw_entity player, const tw_component *kind, const void *data)
{
    if (!session_of(world, __func__))
        return false;
    if (!tw_has(world, player, tw_player))
        return ecs_fail(world, "tw_event_send was given an entity that is not a player");
    return post(world, __func__, (posting){ .reach = REACH_PLAYER, .entity = player }, kind, data);
}

bool tw_event_send_all(tw_world *world, const tw_component *kind, const void *data)
{
    return post(world, __func__, (posting){ .reach = REACH_ALL }, kind, data);
}

bool tw_event_send_seen(tw_world *world, tw_entity entity, const tw_component *kind,
                        const void *data)
{
    return post(world, __func__, (posting){ .reach = REACH_VIEWERS, .entity = entity }, kind, data);
}

/* To the clients. */

void events_prepare(session *self)
{
    postings *unsorted = &self->unsorted;
    for (uint32_t i = 0; i < unsorted->all.count; i++) {
        posting *each = &unsorted->all.items[i];
        if (each->reach != REACH_VIEWERS || tw_alive(self->world, each->entity))
            continue;
        each->reach = REACH_WITNESSES;
        for (uint32_t n = 0; n < self->seats.all.count; n++)
            if (seat_sees(self->seats.all.items[n], self->mirrors, each->entity)) {
                bool listed = array_push(&unsorted->witnesses, self->seats.all.items[n]);
                each->witness_count += listed;
                self->out_of_memory |= !listed;
            }
    }

    /* Only what is queued already is counted: the budget must not tell of events for others. */
    for (uint32_t i = 0; unsorted->stirring && i < self->seats.all.count; i++) {
        const seat *taken = self->seats.all.items[i];
        if (taken->mirror)
            subscriber_reserve(taken->mirror, event_queue_max_size(&taken->outgoing),
                               taken->starved ? event_queue_min_size(&taken->outgoing) : 0);
    }
}

static void enqueue(session *self, seat *to, const posting *sent)
{
    event_queue *queue = to ? &to->outgoing : NULL;
    if (!queue || !to->resumable)
        return;
    bool fits = queue->bytes.count - queue->heard.offset + sent->size <= MAX_BYTES_PER_SEAT;
    if (fits && event_queue_push(queue, self->unsorted.bytes.items + sent->offset, sent->size))
        return;
    to->resumable = false;
    seat_condemn(to, FATE_DROPPED,
                 fits ? SESSION_OUT_OF_MEMORY : "the client is more than 1 MiB of events behind");
}

static void sort_postings(session *self)
{
    postings *unsorted = &self->unsorted;
    uint32_t witness = 0;
    for (uint32_t i = 0; i < unsorted->all.count; i++) {
        const posting *each = &unsorted->all.items[i];
        if (each->reach == REACH_PLAYER)
            enqueue(self, seats_of_player(&self->seats, each->entity), each);
        else if (each->reach == REACH_WITNESSES)
            for (uint32_t n = 0; n < each->witness_count; n++)
                enqueue(self, unsorted->witnesses.items[witness++], each);
        else
            for (uint32_t n = 0; n < self->seats.all.count; n++)
                if (each->reach == REACH_ALL ||
                    seat_sees(self->seats.all.items[n], self->mirrors, each->entity))
                    enqueue(self, self->seats.all.items[n], each);
    }
    unsorted->all.count = unsorted->bytes.count = unsorted->witnesses.count = 0;
}

static void spend_message(session *self, seat *to)
{
    subscriber_spend(to->mirror, self->message.bytes.count);
    session_post_message(self, to->connection);
}

static void send_queued(session *self, seat *to, bool is_last_chance)
{
    to->starved = event_queue_min_size(&to->outgoing) > 0;
    if (!to->starved)
        return;
    size_t room = is_last_chance ? SIZE_MAX : subscriber_budget_left(to->mirror);
    while (
        event_queue_write(&to->outgoing, &self->message, room < MAX_MESSAGE ? room : MAX_MESSAGE)) {
        room -= self->message.bytes.count;
        spend_message(self, to);
        to->starved = false;
    }
}

void events_send_last(session *self, seat *to)
{
    if (to->state != SEAT_PLAYING)
        return;
    for (uint32_t i = 0; i < self->unsorted.all.count; i++) {
        const posting *each = &self->unsorted.all.items[i];
        if (each->reach == REACH_ALL || (each->reach == REACH_PLAYER && each->entity == to->player))
            enqueue(self, to, each);
    }
    send_queued(self, to, true);
}

void events_restate_heard(session *self, seat *to)
{
    self->unsorted.stirring = true;
    if (!to->events_heard)
        return;
    event_queue_write_ack(&self->message, to->events_heard);
    spend_message(self, to);
}

static void acknowledge(session *self, seat *from)
{
    uint64_t owed = from->events_received - from->events_heard;
    if (!owed)
        return;
    double each = from->events_cost / (double)owed;
    uint64_t granted = (uint64_t)fmin(++from->events_earned / each, (double)owed);
    from->events_earned = granted < owed ? from->events_earned - (double)granted * each : 0;
    from->events_cost = (double)(owed - granted) * each;
    from->events_heard += granted;
    if (granted)
        events_restate_heard(self, from);
}

void events_send(session *self)
{
    if (!self->unsorted.stirring && !self->unsorted.all.count)
        return;
    sort_postings(self);
    self->unsorted.stirring = false;
    for (uint32_t i = 0; i < self->seats.all.count; i++) {
        seat *taken = self->seats.all.items[i];
        if (taken->state != SEAT_PLAYING)
            continue;
        self->unsorted.stirring |=
            event_queue_max_size(&taken->outgoing) || taken->events_heard < taken->events_received;
        send_queued(self, taken, self->stage == STAGE_ENDING);
        acknowledge(self, taken);
    }
}

/* From the clients. */

static void raise_event(session *self, tw_entity player, const event *received)
{
    const event_kind *kind = &session_catalog(self)->events[FROM_CLIENT].items[received->kind];
    size_t size =
        (kind->description->size / DESCRIPTION_MAX_ALIGNMENT + 1) * DESCRIPTION_MAX_ALIGNMENT;
    void *data = aligned_alloc(DESCRIPTION_MAX_ALIGNMENT, size);
    self->out_of_memory |= !data;
    if (data && self->game.event) {
        layout_store(&kind->shape, received->block, 0, memset(data, 0, size));
        uint64_t tick = received->tick < self->tick ? received->tick : self->tick;
        self->game.event(self->world, &(tw_event){ player, tick, kind->description, data });
    }
    free(data);
}

bool events_take(session *self, seat *from, const control_message *parsed, size_t size)
{
    msgpack_object_array fresh;
    if (!event_queue_read(parsed, from->events_received, &fresh))
        return false;
    if (from->events_received + fresh.size - from->events_heard > EVENT_CLIENT_WINDOW) {
        seat_condemn(from, FATE_EXPELLED, "the client sent events too quickly");
        return true;
    }
    self->unsorted.stirring = true;
    double seconds = fmax((double)fresh.size / HEARD_PER_SECOND,
                          (double)size * HEARD_SHARE_OF_BUDGET / self->options.bytes_per_second);
    from->events_cost += fresh.size ? seconds * self->options.tick_rate : 0;
    event received = { .block = room_for_block(self) };
    for (uint32_t i = 0;
         i < fresh.size && received.block && !from->fate && tw_alive(self->world, from->player);
         i++) {
        if (!event_get(&fresh.ptr[i], &session_catalog(self)->events[FROM_CLIENT], &received))
            return false;
        from->events_received++;
        raise_event(self, from->player, &received);
    }
    return true;
}

bool session_raise_event(session *self, const tw_component *kind, const void *data)
{
    const event_kinds *kinds = &session_catalog(self)->events[FROM_CLIENT];
    event raised = { catalog_find_event(kinds, kind->name), self->tick, room_for_block(self) };
    if (raised.kind == kinds->count || !raised.block)
        return false;
    layout_capture(&kinds->items[raised.kind].shape, data, raised.block);
    raise_event(self, 0, &raised);
    return true;
}
