#include "server/session/clients/events.h"

#include "common/base/random.h"
#include "protocol/codec/event.h"
#include "protocol/codec/request.h"
#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/callbacks.h"
#include "server/session/replay/observations.h"
#include "server/session/replay/spectators.h"

#include <math.h>

enum {
    MAX_BYTES_PER_TICK = 16 << 20,
    /* A client's events are acknowledged no faster than either of these, so that a game can forward
     * one player's events without flooding the others. */
    ACKS_PER_SECOND = 100,
    ACK_SHARE_OF_BUDGET = 8,
};

void events_free(event_outbox *self)
{
    array_free(&self->all);
    array_free(&self->bytes);
    array_free(&self->last_viewers);
    array_free(&self->block);
    control_writer_free(&self->encoded);
}

static bool append_bytes(event_outbox *self, const uint8_t *bytes, uint32_t size)
{
    if (!array_reserve(&self->bytes, self->bytes.count + size))
        return false;
    memcpy(self->bytes.items + self->bytes.count, bytes, size);
    self->bytes.count += size;
    return true;
}

bool events_copy(event_outbox *self, const event_outbox *from)
{
    for (uint32_t i = 0; i < from->all.count; i++) {
        pending_event added = from->all.items[i];
        const uint8_t *bytes = from->bytes.items + added.offset;
        added.offset = self->bytes.count;
        if (!append_bytes(self, bytes, added.size + added.trimmed_size) ||
            !array_push(&self->all, added))
            return false;
    }
    return true;
}

static uint64_t *event_block(session *self)
{
    event_outbox *events = &self->events;
    self->out_of_memory |= !array_reserve(&events->block, session_catalog(self)->event_words + 1);
    return events->block.items;
}

/* From the game. */

static bool append_written(session *self)
{
    const control_writer *writer = &self->writer;
    if (self->events.bytes.count + writer->bytes.count > MAX_BYTES_PER_TICK)
        return ecs_fail(self->world, "one tick cannot send more than %d bytes of events",
                        MAX_BYTES_PER_TICK);
    return (!writer->out_of_memory &&
            append_bytes(&self->events, writer->bytes.items, writer->bytes.count)) ||
           ecs_fail(self->world, "out of memory");
}

static bool append_event(session *self, pending_event added, const event *sent)
{
    const event_kinds *kinds = &session_catalog(self)->events[FROM_SERVER];
    added.offset = self->events.bytes.count;
    event_put(&self->writer, kinds, sent);
    added.size = self->writer.bytes.count;
    if (!append_written(self))
        return false;
    hashes_add_event(&self->hashes, random_mix(added.entity) + added.target, &self->writer);
    if (kinds->items[sent->kind].fields.has_lists) {
        event_put_trimmed(&self->writer, kinds, sent);
        added.trimmed_size = self->writer.bytes.count;
        if (!append_written(self))
            return false;
    }
    return array_push(&self->events.all, added) || ecs_fail(self->world, "out of memory");
}

bool events_capture(session *self, const char *function, const tw_component *kind, const void *data,
                    event *sent)
{
    tw_world *world = self->world;
    const event_kinds *kinds = &session_catalog(self)->events[FROM_SERVER];
    /* It gets the tick of its snapshot, so a client sees it together with the changes around it. */
    *sent = (event){ .tick = session_snapshot_tick(self, self->tick), .block = event_block(self) };
    while (sent->kind < kinds->count && kinds->items[sent->kind].description != kind)
        sent->kind++;
    if (sent->kind == kinds->count)
        return ecs_fail(world, "%s is not among the game's server_events",
                        kind ? kind->name : "NULL");
    if (!data && kind->size)
        return ecs_fail(world, "%s was given no data for %s", function, kind->name);
    if (!sent->block)
        return false;
    if (!layout_capture(&kinds->items[sent->kind].fields, data, sent->block))
        ecs_raise(world,
                  "a field of the event %s is NaN, out of range or not UTF-8; clients get a value "
                  "that is sound",
                  kind->name);
    return true;
}

bool events_queue_for_login(session *self, const player_slot *to)
{
    pending_event added = {
        TO_LOGIN,           to->player,   self->events.bytes.count, self->writer.bytes.count,
        .login = to->login, .wakes = true
    };
    return append_written(self) &&
           (array_push(&self->events.all, added) || ecs_fail(self->world, "out of memory"));
}

static bool queue_event(tw_world *world, const char *function, pending_event added,
                        const tw_component *kind, const void *data)
{
    session *self = session_of(world, function);
    event sent;
    if (!self || !events_capture(self, function, kind, data, &sent))
        return false;
    added.wakes = description_is_after_state(kind);
    return append_event(self, added, &sent);
}

bool tw_event_send(tw_world *world, tw_entity player, const tw_component *kind, const void *data)
{
    if (!session_of(world, __func__))
        return false;
    if (!tw_has(world, player, tw_player))
        return ecs_fail(world, "tw_event_send was given an entity that is not a player");
    return queue_event(world, __func__, (pending_event){ .target = TO_PLAYER, .entity = player },
                       kind, data);
}

bool tw_event_send_all(tw_world *world, const tw_component *kind, const void *data)
{
    return queue_event(world, __func__, (pending_event){ .target = TO_ALL }, kind, data);
}

bool tw_event_send_seen(tw_world *world, tw_entity entity, const tw_component *kind,
                        const void *data)
{
    return queue_event(world, __func__, (pending_event){ .target = TO_VIEWERS, .entity = entity },
                       kind, data);
}

/* To the clients. */

void events_prepare(session *self)
{
    event_outbox *events = &self->events;
    for (uint32_t i = 0; i < events->all.count; i++) {
        pending_event *each = &events->all.items[i];
        if (each->target != TO_VIEWERS || tw_alive(self->world, each->entity))
            continue;
        each->target = TO_LAST_VIEWERS;
        each->viewer_count = observe_viewers(self, each->entity, &events->last_viewers);
    }

    if (!session_is_sending(self))
        return;
    /* Only what is queued already counts: the budget must not reveal other players' events. */
    for (uint32_t i = 0; events->has_work && i < self->slots.all.count; i++) {
        const player_slot *slot = self->slots.all.items[i];
        if (slot->subscriber)
            subscriber_reserve(slot->subscriber, event_queue_max_size(&slot->outgoing),
                               slot->events_blocked ? event_queue_min_size(&slot->outgoing) : 0);
    }
}

static void enqueue(session *self, player_slot *to, const pending_event *sent)
{
    event_queue *queue = to ? &to->outgoing : NULL;
    if (!queue || !to->resumable || (sent->target == TO_LOGIN && sent->login != to->login))
        return;
    if (self->spectators && sent->target != TO_LOGIN)
        spectators_forward(self, to->player, self->events.bytes.items + sent->offset, sent->size);
    if (sent->wakes && to->subscriber)
        subscriber_wake(to->subscriber, self->tick);
    bool trims = sent->trimmed_size && features_have(to->subscription.features, FEATURE_LISTS);
    const uint8_t *bytes = self->events.bytes.items + sent->offset + (trims ? sent->size : 0);
    uint32_t size = trims ? sent->trimmed_size : sent->size;
    bool fits = queue->bytes.count - queue->acked.offset + size <= EVENTS_MAX_QUEUED;
    if (fits && event_queue_push(queue, bytes, size))
        return;
    to->resumable = false;
    slot_close_later(to, CLOSE_DROPPED, fits ? SESSION_OUT_OF_MEMORY : EVENTS_BEHIND_REASON);
}

static bool is_for_one(const pending_event *self)
{
    return self->target == TO_PLAYER || self->target == TO_LOGIN;
}

static void enqueue_for_viewers(session *self, const pending_event *sent)
{
    slot_pointers *viewers = &self->events.last_viewers;
    for (uint32_t count = observe_viewers(self, sent->entity, viewers); count > 0; count--)
        enqueue(self, viewers->items[--viewers->count], sent);
}

static void route_events(session *self)
{
    event_outbox *events = &self->events;
    uint32_t viewer = 0;
    for (uint32_t i = 0; i < events->all.count; i++) {
        const pending_event *each = &events->all.items[i];
        if (is_for_one(each))
            enqueue(self, slots_by_player(&self->slots, each->entity), each);
        else if (each->target == TO_LAST_VIEWERS)
            for (uint32_t n = 0; n < each->viewer_count; n++)
                enqueue(self, events->last_viewers.items[viewer++], each);
        else if (each->target == TO_VIEWERS)
            enqueue_for_viewers(self, each);
        else
            for (uint32_t n = 0; n < self->slots.all.count; n++)
                enqueue(self, self->slots.all.items[n], each);
    }
    events->all.count = events->bytes.count = events->last_viewers.count = 0;
}

static void send_written(session *self, player_slot *to)
{
    if (self->steps.is_replaying)
        return;
    subscriber_spend(to->subscriber, self->writer.bytes.count);
    session_send_written(self, to->connection);
}

static void send_queued(session *self, player_slot *to, bool is_last_chance)
{
    to->events_blocked = !self->steps.is_replaying && event_queue_min_size(&to->outgoing) > 0;
    if (!to->events_blocked)
        return;
    size_t space = is_last_chance ? SIZE_MAX : subscriber_budget_left(to->subscriber);
    while (event_queue_write(&to->outgoing, &self->writer,
                             space < EVENTS_MAX_MESSAGE ? space : EVENTS_MAX_MESSAGE)) {
        space -= self->writer.bytes.count;
        send_written(self, to);
        to->events_blocked = false;
    }
}

void events_send_last(session *self, player_slot *to)
{
    if (to->state != SLOT_PLAYING)
        return;
    for (uint32_t i = 0; i < self->events.all.count; i++) {
        const pending_event *each = &self->events.all.items[i];
        if (each->target == TO_ALL || (is_for_one(each) && each->entity == to->player))
            enqueue(self, to, each);
    }
    send_queued(self, to, true);
}

void events_send_ack(session *self, player_slot *to)
{
    self->events.has_work = true;
    if (!to->events_acked)
        return;
    event_queue_write_ack(&self->writer, to->events_acked);
    send_written(self, to);
}

static void acknowledge(session *self, player_slot *from)
{
    uint64_t unacked = from->events_received - from->events_acked;
    if (!unacked)
        return;
    double each = from->events_cost / (double)unacked;
    uint64_t granted = (uint64_t)fmin(++from->events_credit / each, (double)unacked);
    from->events_credit = granted < unacked ? from->events_credit - (double)granted * each : 0;
    from->events_cost = (double)(unacked - granted) * each;
    from->events_acked += granted;
    if (granted)
        events_send_ack(self, from);
}

void events_send(session *self)
{
    if (!self->events.has_work && !self->events.all.count)
        return;
    route_events(self);
    self->events.has_work = false;
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        if (slot->state != SLOT_PLAYING)
            continue;
        self->events.has_work |=
            event_queue_max_size(&slot->outgoing) || slot->events_acked < slot->events_received;
        if (session_is_sending(self))
            send_queued(self, slot, self->stage == STAGE_ENDING);
        acknowledge(self, slot);
    }
}

/* From the clients. */

static void raise_event(session *self, tw_entity player, const event *received, uint64_t request)
{
    const event_kind *kind = &session_catalog(self)->events[FROM_CLIENT].items[received->kind];
    void *data = session_allocate_value(self, kind->description);
    if (data && self->game.event) {
        layout_store(&kind->fields, received->block, 0, data);
        uint64_t tick = received->tick < self->tick ? received->tick : self->tick;
        callbacks_event(self, &(tw_event){ player, tick, kind->description, data, request });
    }
    free(data);
}

/* False if it is malformed. */
static bool receive_item(session *self, player_slot *from, const msgpack_object *item,
                         event *received)
{
    open_request open = { from->player, from->login, from->epoch, .number = 0 };
    if (!request_get(item, &open.number, &item) ||
        !event_get(item, &session_catalog(self)->events[FROM_CLIENT], received))
        return false;
    uint64_t request = open.number ? open_requests_add(&self->requests, open) : 0;
    self->out_of_memory |= open.number && !request;
    from->events_received++;
    raise_event(self, from->player, received, request);
    return true;
}

bool events_receive(session *self, player_slot *from, const control_message *parsed, size_t size)
{
    msgpack_object_array fresh;
    if (!event_queue_read(parsed, from->events_received, &fresh))
        return false;
    if (from->events_received + fresh.size - from->events_acked > EVENT_CLIENT_WINDOW) {
        slot_close_later(from, CLOSE_EVICTED, "the client sent events too quickly");
        return true;
    }
    self->events.has_work = true;
    double seconds = fmax((double)fresh.size / ACKS_PER_SECOND,
                          (double)size * ACK_SHARE_OF_BUDGET / self->options.bytes_per_second);
    from->events_cost += fresh.size ? seconds * self->options.tick_rate : 0;
    event received = { .block = event_block(self) };
    for (uint32_t i = 0;
         i < fresh.size && received.block && !from->closing && tw_alive(self->world, from->player);
         i++)
        if (!receive_item(self, from, &fresh.ptr[i], &received))
            return false;
    return true;
}

bool events_raise(session *self, const tw_component *kind, const void *data)
{
    const event_kinds *kinds = &session_catalog(self)->events[FROM_CLIENT];
    event raised = { catalog_find_event(kinds, kind->name), self->tick, event_block(self) };
    if (raised.kind == kinds->count || !raised.block)
        return false;
    layout_capture(&kinds->items[raised.kind].fields, data, raised.block);
    raise_event(self, 0, &raised, 0);
    return true;
}
