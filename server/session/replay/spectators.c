#include "server/session/replay/spectators.h"

#include "protocol/codec/event.h"
#include "protocol/codec/welcome.h"
#include "protocol/wire/handshake.h"
#include "server/session/state.h"

void spectators_detach(spectator_list *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        self->all.items[i].subscriber = NULL;
        self->all.items[i].subscription.player = 0;
    }
}

void spectators_free(spectator_list *self)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        event_queue_free(&self->all.items[i].outgoing);
    array_free(&self->all);
}

static void unsubscribe(session *self, spectator *each)
{
    if (each->subscriber)
        replication_unsubscribe(self->replicator, each->subscriber);
    each->subscriber = NULL;
    event_queue_free(&each->outgoing);
}

static void remove_spectator(session *self, spectator *leaving)
{
    unsubscribe(self, leaving);
    *leaving = self->spectators->all.items[--self->spectators->all.count];
}

/* From the clients. */

static void add_spectator(session *self, const message *open)
{
    join_request request;
    error refusal;
    if (!join_read(open, &request, &refusal)) {
        session_send_close(self, MESSAGE_CLOSE, open->connection, &refusal);
        return;
    }
    spectator added = { .subscription = { .connection = open->connection,
                                          .max_packet_size = request.max_packet_size,
                                          .verify = request.verify,
                                          .features = request.features } };
    memcpy(added.name, request.name, sizeof added.name);
    self->out_of_memory |= !array_push(&self->spectators->all, added);
}

/* Its own events are acknowledged, and thrown away. */
static void read_control(session *self, spectator *from, const control_message *parsed)
{
    uint64_t tick;
    msgpack_object_array fresh;
    if (!from->subscriber && from->subscription.player && control_is(parsed, "ready") &&
        control_get_number(&parsed->root, "tick", UINT64_MAX, &tick) &&
        tick == from->subscription.welcome_tick) {
        from->subscriber = replication_subscribe(self->replicator, &from->subscription);
        self->out_of_memory |= !from->subscriber;
    } else if (from->subscriber && control_is(parsed, "heard")) {
        event_queue_take_ack(&from->outgoing, parsed);
    } else if (from->subscriber && control_is(parsed, "events") &&
               event_queue_read(parsed, from->events_received, &fresh)) {
        from->events_received += fresh.size;
        event_queue_write_ack(&self->writer, from->events_received);
        session_send_written(self, from->subscription.connection);
    }
}

static spectator *find_spectator(const spectator_list *self, uint32_t connection)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        if (self->all.items[i].subscription.connection == connection)
            return &self->all.items[i];
    return NULL;
}

static void read_message(session *self, const message *item)
{
    spectator *from = find_spectator(self->spectators, item->connection);
    control_message parsed;
    if (!from && item->kind == MESSAGE_OPEN) {
        add_spectator(self, item);
    } else if (from && (item->kind == MESSAGE_CLOSE || item->kind == MESSAGE_LOST)) {
        remove_spectator(self, from);
    } else if (from && from->subscriber && item->kind == MESSAGE_UNRELIABLE) {
        replication_receive(self->replicator, from->subscriber,
                            &(bit_reader){ .bytes = item->data, .size = item->size }, item->time_us,
                            0);
    } else if (from && item->kind == MESSAGE_RELIABLE &&
               control_parse(&parsed, item->data, item->size, &(error){ 0 })) {
        read_control(self, from, &parsed);
        control_free(&parsed);
    }
}

/* Whom to follow. */

static tw_entity player_named(const session *self, const char *name)
{
    for (uint32_t i = 0; *name && i < self->slots.all.count; i++) {
        tw_entity player = self->slots.all.items[i]->player;
        const tw_player *who =
            tw_has(self->world, player, tw_player) ? tw_get(self->world, player, tw_player) : NULL;
        if (who && (strncmp(who->name, name, sizeof who->name) == 0 ||
                    strncmp(who->id, name, sizeof who->id) == 0))
            return player;
    }
    return 0;
}

/* While the replay has no player, a spectator stays with the last. */
static tw_entity choose_player(const session *self, spectator *each, bool searches)
{
    tw_entity current = each->subscription.player;
    bool is_there = slots_by_player(&self->slots, current);
    if (is_there && (each->has_its_choice || !searches))
        return current;
    tw_entity named = player_named(self, each->name);
    each->has_its_choice = named;
    if (named || is_there || !self->slots.all.count)
        return named ? named : current;
    return self->slots.all.items[0]->player;
}

static void welcome_to(session *self, spectator *each, tw_entity player)
{
    unsubscribe(self, each);
    each->events_received = 0;
    each->subscription.player = player;
    session_send_welcome(
        self, &each->subscription,
        &(welcome){ .tick = self->spectators->tick, .epoch = ++self->spectators->epochs });
}

static const char *fault_of(const spectator *self)
{
    if (!self->subscriber)
        return NULL;
    if (subscriber_is_stalled(self->subscriber))
        return SLOT_STALLED_REASON;
    if (self->outgoing.bytes.count - self->outgoing.acked.offset > EVENTS_MAX_QUEUED)
        return EVENTS_BEHIND_REASON;
    return subscriber_failure(self->subscriber);
}

static void check_spectator(session *self, spectator *each, bool is_half_second)
{
    const char *fault = fault_of(each);
    tw_entity player = choose_player(self, each, is_half_second);
    if (fault) {
        error reason;
        error_set(&reason, "%s", fault);
        session_send_close(self, MESSAGE_CLOSE, each->subscription.connection, &reason);
        remove_spectator(self, each);
    } else if (player != each->subscription.player) {
        welcome_to(self, each, player);
    } else if (!player && is_half_second) {
        waiting_write(&self->writer, "the replay has no player to follow yet");
        session_send_written(self, each->subscription.connection);
    }
}

/* To the clients. */

/* It gets the tick of the spectators' next snapshot, and each one's own form. */
void spectators_forward(session *self, tw_entity player, const uint8_t *encoded, size_t size)
{
    const event_kinds *kinds = &session_catalog(self)->events[FROM_SERVER];
    for (uint32_t i = 0; i < self->spectators->all.count; i++) {
        spectator *each = &self->spectators->all.items[i];
        if (!each->subscriber || each->subscription.player != player || fault_of(each) ||
            !array_reserve(&self->events.block, session_catalog(self)->event_words + 1))
            continue;
        msgpack_unpacked parsed;
        msgpack_unpacked_init(&parsed);
        event sent = { .block = self->events.block.items };
        if (msgpack_unpack_next(&parsed, (const char *)encoded, size, NULL) > 0 &&
            event_get(&parsed.data, kinds, &sent)) {
            sent.tick = session_snapshot_tick(self, self->spectators->tick + 1);
            bool trims = features_have(each->subscription.features, FEATURE_LISTS);
            (trims ? event_put_trimmed : event_put)(&self->writer, kinds, &sent);
            self->out_of_memory |= !event_queue_push(&each->outgoing, self->writer.bytes.items,
                                                     self->writer.bytes.count);
            subscriber_wake(each->subscriber, self->spectators->tick);
        }
        msgpack_unpacked_destroy(&parsed);
    }
}

static void send_events(session *self, spectator *to)
{
    while (to->subscriber && event_queue_write(&to->outgoing, &self->writer, EVENTS_MAX_MESSAGE)) {
        subscriber_spend(to->subscriber, self->writer.bytes.count);
        session_send_written(self, to->subscription.connection);
    }
}

/* A recorded player's subscriber only keeps its view, for an operator to look at. */
static void follow_views(session *self)
{
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        if (slot->subscriber && subscriber_failure(slot->subscriber)) {
            replication_unsubscribe(self->replicator, slot->subscriber);
            slot_forget_subscriber(slot);
        }
        if (slot->state != SLOT_PLAYING || slot->subscriber)
            continue;
        subscription silent = slot->subscription;
        silent.is_silent = true;
        self->out_of_memory |=
            !(slot->subscriber = replication_subscribe(self->replicator, &silent));
    }
}

bool session_show(session *self, spectator_list *spectators, uint64_t now_us,
                  const message_batch *inbox, message_batch *outbox)
{
    assert(self->steps.is_replaying && !self->outbox);
    uint64_t tick = tw_world_tick(self->world);
    if (!self->spectators && !spectators->all.count) /* so that no client's clock goes back */
        spectators->tick = tick ? tick - 1 : 0;
    self->spectators = spectators;
    self->outbox = outbox;

    replication_set_tick(self->replicator, spectators->tick);
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        read_message(self, &item);
    bool is_half_second = spectators->tick % ((self->options.tick_rate + 1) / 2) == 0;
    for (uint32_t i = spectators->all.count; i-- > 0;)
        check_spectator(self, &spectators->all.items[i], is_half_second);
    follow_views(self);

    replication_set_tick(self->replicator, ++spectators->tick);
    bool sends = spectators->tick % self->snapshot_interval == 0;
    self->out_of_memory |= !replication_tick(self->replicator, now_us, sends, outbox);
    for (uint32_t i = 0; sends && i < spectators->all.count; i++)
        send_events(self, &spectators->all.items[i]);
    self->outbox = NULL;
    return !self->out_of_memory;
}
