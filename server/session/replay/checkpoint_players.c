#include "server/session/replay/checkpoint_players.h"

#include "common/base/little_endian.h"
#include "server/ecs/host.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/input_steps.h"

static void serialize_payloads(session *self, serializer *stream)
{
    uint32_t count = serialize_count(stream, self->payloads.count);
    for (uint32_t i = 0; i < count && serializer_is_sound(stream); i++) {
        shared_payload *each = stream->writer ? self->payloads.items[i] : NULL;
        uint32_t size = serialize_count(stream, each ? each->size : 0);
        if (!each && (each = calloc(1, sizeof *each + size)))
            each->size = size;
        if (each && (stream->writer || array_push(&self->payloads, each))) {
            serialize_bytes(stream, each->bytes, size);
        } else {
            free(each);
            stream->out_of_memory = true;
        }
    }
}

static uint32_t index_of_payload(const session *self, const shared_payload *contents)
{
    uint32_t index = 0;
    while (index < self->payloads.count && self->payloads.items[index] != contents)
        index++;
    return index;
}

/* Which chunks have arrived is left out: the client's first receipt says so. */
static void serialize_payload_queue(session *self, serializer *stream, payload_queue *queue)
{
    SERIALIZE(stream, queue->header.number, UINT32_MAX);
    uint32_t count = serialize_count(stream, queue->waiting.count);
    for (uint32_t i = 0; i < count && serializer_is_sound(stream); i++) {
        assert(!stream->writer || queue->waiting.items);
        queued_payload each = stream->writer ? queue->waiting.items[i] : (queued_payload){ 0 };
        uint32_t index = index_of_payload(self, each.contents);
        SERIALIZE(stream, index, UINT32_MAX);
        serialize_text(stream, each.name, sizeof each.name);
        stream->reader.failed |= index >= self->payloads.count;
        if (!stream->writer && !stream->reader.failed)
            stream->out_of_memory |=
                !payload_queue_push(queue, each.name, self->payloads.items[index]);
    }
}

/* Only the events that are not acknowledged, each after its size. */
static void serialize_event_queue(serializer *stream, event_queue *queue)
{
    SERIALIZE(stream, queue->acked.count, INT64_MAX);
    if (stream->writer) {
        size_t size = queue->bytes.count - queue->acked.offset;
        bytes_put_block(stream->writer, size ? queue->bytes.items + queue->acked.offset : NULL,
                        size);
        return;
    }
    queue->count = queue->sent.count = queue->acked.count;
    for (byte_reader events = bytes_get_block(&stream->reader); events.left;) {
        const uint8_t *prefix = bytes_get(&events, 4);
        uint32_t size = prefix ? le_load_32(prefix) : 0;
        const uint8_t *bytes = bytes_get(&events, size);
        stream->reader.failed |= !bytes;
        stream->out_of_memory |= bytes && !event_queue_push(queue, bytes, size);
    }
}

static void serialize_streams(session *self, serializer *stream, player_slot *slot)
{
    SERIALIZE(stream, slot->epoch, UINT64_MAX);
    SERIALIZE(stream, slot->late_inputs, UINT64_MAX);
    SERIALIZE(stream, slot->events_received, INT64_MAX);
    SERIALIZE(stream, slot->events_acked, slot->events_received);
    slot->events_cost = serialize_real(stream, slot->events_cost);
    slot->events_credit = serialize_real(stream, slot->events_credit);
    stream->reader.failed |= !(slot->events_cost >= 0 && slot->events_credit >= 0);
    serialize_event_queue(stream, &slot->outgoing);
    serialize_payload_queue(self, stream, &slot->payloads);
}

static void serialize_login(serializer *stream, player_slot *slot)
{
    SERIALIZE(stream, slot->closing, CLOSE_EVICTED);
    if (slot->closing)
        serialize_error(stream, &slot->reason);
    SERIALIZE(stream, slot->deadline_tick, UINT64_MAX);
    SERIALIZE(stream, slot->transport, TRANSPORT_KINDS - 1);
    SERIALIZE(stream, slot->resumable, true);
    SERIALIZE(stream, slot->logged_in, true);
    SERIALIZE(stream, slot->login, UINT64_MAX);
    SERIALIZE(stream, slot->transfers, UINT32_MAX);
    slot->link.loss = serialize_real(stream, slot->link.loss);
    SERIALIZE(stream, slot->link.round_trip_ms, UINT32_MAX);
    SERIALIZE(stream, slot->link.bytes_per_second, UINT32_MAX);

    subscription *wanted = &slot->subscription;
    wanted->player = slot->player;
    wanted->connection = slot->connection;
    SERIALIZE(stream, wanted->max_packet_size, UINT32_MAX);
    SERIALIZE(stream, wanted->welcome_tick, UINT64_MAX);
    SERIALIZE(stream, wanted->verify, true);
    SERIALIZE(stream, wanted->features, UINT32_MAX);
}

/* NULL on failure. */
static player_slot *add_slot(session *self, serializer *stream, const player_slot *read)
{
    bool is_away = read->state == SLOT_AWAY;
    stream->reader.failed |= !read->player || slots_by_player(&self->slots, read->player) ||
                             (!is_away && slots_by_connection(&self->slots, read->connection));
    if (stream->reader.failed)
        return NULL;
    player_slot *slot = slots_add(&self->slots, read->player);
    if (!slot || (!is_away && !slots_connect(&self->slots, slot, read->connection))) {
        stream->out_of_memory = true;
        return NULL;
    }
    slot->state = read->state;
    slot->connection = read->connection;
    return slot;
}

static void serialize_slots(session *self, serializer *stream)
{
    uint32_t count = serialize_count(stream, self->slots.all.count);
    for (uint32_t i = 0; i < count && serializer_is_sound(stream); i++) {
        player_slot *slot = stream->writer ? self->slots.all.items[i] : &(player_slot){ 0 };
        SERIALIZE(stream, slot->player, UINT64_MAX);
        SERIALIZE(stream, slot->state, SLOT_PLAYING);
        SERIALIZE(stream, slot->connection, UINT32_MAX);
        if (!stream->writer && !(slot = add_slot(self, stream, slot)))
            return;
        serialize_login(stream, slot);
        serialize_streams(self, stream, slot);
    }
}

/* In a block of their own, because other code may have another input. */
static void serialize_inputs(session *self, serializer *stream)
{
    uint32_t words = session_catalog(self)->input_layout.word_count;
    byte_writer inputs = { 0 };
    for (uint32_t i = 0; stream->writer && i < self->slots.all.count; i++)
        input_steps_write(self, self->slots.all.items[i], &inputs);
    self->has_other_input = serialize_number(stream, words, UINT32_MAX) != words;
    serialize_array(stream, &inputs.bytes);
    stream->out_of_memory |= inputs.failed;

    byte_reader reader = { inputs.bytes.items, .left = inputs.bytes.count };
    for (uint32_t i = 0; !stream->writer && !self->has_other_input && i < self->slots.all.count;
         i++)
        input_steps_read(self, self->slots.all.items[i], &reader);
    array_free(&inputs.bytes);
}

/* Those that an edit, or the game's `start`, has sent since the last tick. */
static void serialize_pending_events(serializer *stream, event_outbox *events)
{
    if (!stream->writer) {
        events->all.count = 0;
        events->has_work = true;
    }
    serialize_array(stream, &events->bytes);
    SERIALIZE_LENGTH(stream, &events->all);
    for (uint32_t i = 0; i < events->all.count; i++) {
        pending_event *each = &events->all.items[i];
        SERIALIZE(stream, each->target, TO_VIEWERS);
        SERIALIZE(stream, each->entity, UINT64_MAX);
        SERIALIZE(stream, each->offset, events->bytes.count);
        SERIALIZE(stream, each->size, events->bytes.count - each->offset);
        SERIALIZE(stream, each->trimmed_size, events->bytes.count - each->offset - each->size);
        SERIALIZE(stream, each->login, UINT64_MAX);
        SERIALIZE(stream, each->wakes, true);
        stream->reader.failed |= !each->size;
    }
}

static void serialize_requests(serializer *stream, open_requests *requests)
{
    SERIALIZE(stream, requests->first_id, UINT64_MAX);
    requests->now_s = serialize_real(stream, requests->now_s);
    SERIALIZE_LENGTH(stream, &requests->all);
    SERIALIZE(stream, requests->oldest, requests->all.count);
    for (uint32_t i = 0; i < requests->all.count; i++) {
        open_request *each = &requests->all.items[i];
        SERIALIZE(stream, each->player, UINT64_MAX);
        SERIALIZE(stream, each->login, UINT64_MAX);
        SERIALIZE(stream, each->epoch, UINT64_MAX);
        SERIALIZE(stream, each->number, UINT32_MAX);
        each->began_s = serialize_real(stream, each->began_s);
    }
}

static void serialize_reserved_slots(session *self, serializer *stream)
{
    SERIALIZE_LENGTH(stream, &self->reserved_slots);
    for (uint32_t i = 0; i < self->reserved_slots.count; i++) {
        reserved_slot *each = &self->reserved_slots.items[i];
        SERIALIZE(stream, each->transfer, UINT64_MAX);
        SERIALIZE(stream, each->login, UINT64_MAX);
        SERIALIZE(stream, each->connection, UINT32_MAX);
        SERIALIZE(stream, each->is_connected, true);
        SERIALIZE(stream, each->has_quit, true);
        serialize_text(stream, each->id, sizeof each->id);
    }
}

static void serialize_waiting_login(serializer *stream, waiting_login *login, byte_array *secrets)
{
    SERIALIZE(stream, login->connection, UINT32_MAX);
    SERIALIZE(stream, login->first_tick, UINT64_MAX);
    SERIALIZE(stream, login->call, UINT64_MAX);
    serialize_text(stream, login->idempotency_key, sizeof login->idempotency_key);
    serialize_bytes(stream, login->reply, login->reply_size);

    if (stream->writer) {
        steps_put_request(stream->writer, secrets, login->request);
        return;
    }
    byte_reader block = bytes_get_block(&stream->reader);
    stream->reader.failed |= !join_read(&(message){ .data = block.at, .size = block.left },
                                        &login->request, &(error){ 0 });
}

static void serialize_waiting_logins(session *self, serializer *stream, byte_array *secrets)
{
    uint32_t count = serialize_count(stream, self->waiting_logins.count);
    for (uint32_t i = 0; i < count && serializer_is_sound(stream); i++) {
        waiting_login *login = stream->writer ? self->waiting_logins.items[i] : NULL;
        uint32_t size = serialize_count(stream, login ? (uint32_t)login->reply_size : 0);
        if (!login && (login = calloc(1, sizeof *login + size)))
            login->reply_size = size;
        if (login && (stream->writer || array_push(&self->waiting_logins, login))) {
            serialize_waiting_login(stream, login, secrets);
        } else {
            free(login);
            stream->out_of_memory = true;
        }
    }
}

static const char *id_of(const session *self, tw_entity player)
{
    return tw_has(self->world, player, tw_player) ? tw_get(self->world, player, tw_player)->id : "";
}

/* Those that a login finds by their ids, in any order, and then a zero. The world cannot tell which
 * they are, because a game may write a tw_player. */
static void serialize_findable_players(session *self, serializer *stream)
{
    hash_map *indices = &self->player_indices;
    if (stream->writer) {
        for (uint32_t at = 0; at < indices->capacity; at++) {
            map_cell cell = indices->cells[at];
            tw_entity player = cell.key ? ecs_entity_at(self->world, cell.value) : 0;
            if (player && players_find(self, id_of(self, player)) == player)
                bytes_put_number(stream->writer, player);
        }
        bytes_put_number(stream->writer, 0);
        return;
    }
    map_free(indices);
    for (tw_entity player; (player = bytes_get_number(&stream->reader, UINT64_MAX));)
        stream->out_of_memory |= !players_index(self, player, id_of(self, player));
}

void checkpoint_serialize_players(session *self, serializer *stream, byte_array *secrets)
{
    serialize_payloads(self, stream);
    serialize_slots(self, stream);
    serialize_inputs(self, stream);
    serialize_pending_events(stream, &self->events);
    serialize_requests(stream, &self->requests);
    serialize_reserved_slots(self, stream);
    serialize_waiting_logins(self, stream, secrets);
    serialize_findable_players(self, stream);
    serialize_keys(stream, &self->removed_players);
}
