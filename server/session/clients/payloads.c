#include "server/session/clients/payloads.h"

#include "common/base/text.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"

#include <assert.h>

enum { MAX_PER_SLOT = 64, MAX_MIB_PER_SLOT = 32, MAX_MIB_PER_SESSION = 256 };

/* Returns the bytes that are still held. */
static size_t free_unused(session *self)
{
    size_t held = 0;
    for (uint32_t i = self->payloads.count; i-- > 0;) {
        shared_payload *each = self->payloads.items[i];
        if (each->users) {
            held += each->size;
            continue;
        }
        free(each);
        self->payloads.items[i] = self->payloads.items[--self->payloads.count];
    }
    return held;
}

void payloads_free(session *self)
{
    free_unused(self);
    assert(!self->payloads.count);
    array_free(&self->payloads);
}

/* From the game. */

/* NULL, with an error, on failure. */
static shared_payload *find_or_copy(session *self, const void *bytes, size_t size)
{
    for (uint32_t i = 0; i < self->payloads.count; i++) {
        shared_payload *each = self->payloads.items[i];
        if (each->size == size && (!size || memcmp(each->bytes, bytes, size) == 0))
            return each;
    }
    if (free_unused(self) + size > (size_t)MAX_MIB_PER_SESSION << 20) {
        ecs_raise(self->world, "a session cannot have more than %d MiB of payloads under way",
                  MAX_MIB_PER_SESSION);
        return NULL;
    }
    shared_payload *copy = malloc(sizeof *copy + size);
    if (!copy || !array_push(&self->payloads, copy)) {
        free(copy);
        ecs_raise(self->world, "out of memory");
        return NULL;
    }
    *copy = (shared_payload){ .size = (uint32_t)size };
    if (size)
        memcpy(copy->bytes, bytes, size);
    return copy;
}

static session *session_for_payload(tw_world *world, const char *function, const char *name,
                                    const void *bytes, size_t size)
{
    session *self = session_of(world, function);
    if (!self)
        return NULL;
    if (self->stage < STAGE_RUNNING)
        ecs_raise(world, "%s cannot be called in setup, start or restore", function);
    else if (!name || strlen(name) > TW_MAX_NAME ||
             text_valid_length(name, strlen(name)) != strlen(name))
        ecs_raise(world, "a payload needs a name of at most %d bytes of UTF-8", TW_MAX_NAME);
    else if (size > TW_MAX_PAYLOAD)
        ecs_raise(world, "the payload %s is larger than %d MiB", name, TW_MAX_PAYLOAD >> 20);
    else if (size && !bytes)
        ecs_raise(world, "%s was given no bytes for %s", function, name);
    else
        return self;
    return NULL;
}

static bool takes_payloads(const player_slot *slot)
{
    return slot && slot->resumable && features_have(slot->subscription.features, FEATURE_PAYLOADS);
}

static bool enqueue(session *self, player_slot *to, const char *name, shared_payload *contents)
{
    payload_queue *queue = &to->payloads;
    if (queue->waiting.count == MAX_PER_SLOT ||
        queue->waiting_bytes + contents->size > (size_t)MAX_MIB_PER_SLOT << 20)
        return ecs_fail(self->world, "a player cannot wait for more than %d payloads, or %d MiB",
                        MAX_PER_SLOT, MAX_MIB_PER_SLOT);
    return payload_queue_push(queue, name, contents) || ecs_fail(self->world, "out of memory");
}

bool tw_payload_send(tw_world *world, tw_entity player, const char *name, const void *bytes,
                     size_t size)
{
    session *self = session_for_payload(world, __func__, name, bytes, size);
    if (!self)
        return false;
    if (!tw_has(world, player, tw_player))
        return ecs_fail(world, "tw_payload_send was given an entity that is not a player");
    player_slot *slot = slots_by_player(&self->slots, player);
    shared_payload *contents = takes_payloads(slot) ? find_or_copy(self, bytes, size) : NULL;
    return contents && enqueue(self, slot, name, contents);
}

bool tw_payload_send_all(tw_world *world, const char *name, const void *bytes, size_t size)
{
    session *self = session_for_payload(world, __func__, name, bytes, size);
    shared_payload *contents = self ? find_or_copy(self, bytes, size) : NULL;
    bool all_queued = contents != NULL;
    for (uint32_t i = 0; contents && i < self->slots.all.count; i++)
        if (takes_payloads(self->slots.all.items[i]))
            all_queued &= enqueue(self, self->slots.all.items[i], name, contents);
    return all_queued;
}

/* To the clients. */

static void send_chunks(session *self, player_slot *to, uint64_t now_us)
{
    payload_queue *queue = &to->payloads;
    payload_chunk chunk;
    if (!payload_queue_peek(queue, &chunk))
        return;
    queue->credit += subscriber_spend_spare(to->subscriber);
    while (queue->credit >= (double)(PAYLOAD_CHUNK_HEADER + chunk.size)) {
        uint8_t bytes[WIRE_MAX_PACKET];
        message packet = { MESSAGE_UNRELIABLE, to->connection, .data = bytes,
                           .size = payload_put_chunk(bytes, &chunk) };
        self->out_of_memory |= !message_batch_add(self->outbox, &packet);
        queue->credit -= (double)packet.size;
        payload_queue_mark_sent(queue, &chunk, self->tick, now_us);
        if (!payload_queue_peek(queue, &chunk))
            queue->credit = 0; /* it is not saved up for a burst */
    }
}

void payloads_send(session *self, uint64_t now_us)
{
    if (!self->payloads.count || !session_is_sending(self))
        return;
    for (uint32_t i = 0; !self->steps.is_replaying && i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        if (slot->state != SLOT_PLAYING || !slot->payloads.waiting.count)
            continue;
        subscriber_wake(slot->subscriber, self->tick); /* snapshots show which chunks were lost */
        if (payload_queue_announce(&slot->payloads, &self->writer,
                                   slot->subscription.max_packet_size)) {
            subscriber_spend(slot->subscriber, self->writer.bytes.count);
            session_send_written(self, slot->connection);
        }
        send_chunks(self, slot, now_us);
    }
    free_unused(self);
}

/* What a receipt comes to depends on the chunks that were sent, and a replay sends none. So
 * steps hold these numbers. */
typedef enum receipt_outcome { RECEIPT_TAKEN, RECEIPT_FINAL, RECEIPT_MALFORMED } receipt_outcome;

static receipt_outcome take_receipt(player_slot *from, const control_message *parsed,
                                    uint64_t arrived_us)
{
    uint32_t number = from->payloads.header.number;
    payload_receipt receipt;
    if (!payload_read_receipt(parsed, &receipt) ||
        !payload_queue_take_receipt(&from->payloads, &receipt, arrived_us, from->subscriber))
        return RECEIPT_MALFORMED;
    return from->payloads.header.number == number ? RECEIPT_TAKEN : RECEIPT_FINAL;
}

bool payloads_receive_receipt(session *self, player_slot *from, const control_message *parsed,
                              uint64_t arrived_us)
{
    bool is_replaying = self->steps.is_replaying;
    uint64_t outcome =
        steps_observe(&self->steps, ITEM_RECEIPT, from->connection,
                      is_replaying ? RECEIPT_TAKEN : take_receipt(from, parsed, arrived_us));
    if (is_replaying && outcome == RECEIPT_FINAL && from->payloads.waiting.count)
        payload_queue_remove_first(&from->payloads);
    return outcome != RECEIPT_MALFORMED;
}
