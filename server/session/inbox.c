#include "server/session/inbox.h"

#include "common/base/prefetch.h"
#include "server/session/calls/game_messages.h"
#include "server/session/calls/replies.h"
#include "server/session/clients/payloads.h"
#include "server/session/players/admission.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/observations.h"
#include "server/session/transfers/handoffs.h"
#include "server/session/transfers/transfers.h"

enum { PREFETCHED_BYTES = 1024 };

static bool subscribe(session *self, player_slot *slot)
{
    if (!slot->inputs.words &&
        !input_history_init(&slot->inputs, &session_catalog(self)->input_layout,
                            self->options.tick_rate))
        return false;
    slot->subscriber = replication_subscribe(self->replicator, &slot->subscription);
    return slot->subscriber;
}

/* An answer to an earlier welcome is ignored. */
static bool handle_ready(session *self, player_slot *slot, const control_message *parsed)
{
    uint64_t tick;
    if (!control_get_number(&parsed->root, "tick", UINT64_MAX, &tick))
        return false;
    if (slot->state != SLOT_WELCOMED || tick != slot->subscription.welcome_tick ||
        call_get_number(&parsed->root, "transfers") != slot->transfers)
        return true;

    if (!self->steps.is_replaying && !subscribe(self, slot)) {
        slot_close_later(slot, CLOSE_DROPPED, SESSION_OUT_OF_MEMORY);
        return true;
    }
    slot->state = SLOT_PLAYING;

    event_queue_rewind(&slot->outgoing);
    payload_queue_rewind(&slot->payloads);
    events_send_ack(self, slot);
    return true;
}

/* Events and acks from a client that is not ready were sent before its welcome, and it will send
 * them again. An unknown type is from a later version, and is ignored. */
static bool handle_control(session *self, player_slot *slot, const control_message *parsed,
                           const message *item)
{
    if (control_is(parsed, "ready"))
        return handle_ready(self, slot, parsed);
    if (slot->state != SLOT_PLAYING)
        return true;
    if (control_is(parsed, "heard"))
        return event_queue_take_ack(&slot->outgoing, parsed);
    if (control_is(parsed, "receipt"))
        return payloads_receive_receipt(self, slot, parsed, item->time_us);
    return !control_is(parsed, "events") || events_receive(self, slot, parsed, item->size);
}

static void handle_reliable(session *self, player_slot *slot, const message *item)
{
    control_message parsed;
    error problem;
    bool understood = control_parse(&parsed, item->data, item->size, &problem);
    if (understood) {
        understood = handle_control(self, slot, &parsed, item);
        control_free(&parsed);
    }
    if (parsed.out_of_memory)
        slot_close_later(slot, CLOSE_DROPPED, SESSION_OUT_OF_MEMORY);
    else if (!understood)
        slot_close_later(slot, CLOSE_EVICTED, "the client sent a malformed control message");
}

void inbox_read_packets(session *self, const message_batch *inbox)
{
    const layout *fields = &session_catalog(self)->input_layout;
    prefetch(inbox->bytes.items,
             inbox->bytes.count < PREFETCHED_BYTES ? inbox->bytes.count : PREFETCHED_BYTES);
    for (uint32_t i = 0; i < self->slots.all.count; i++)
        input_history_prefetch(&self->slots.all.items[i]->inputs, self->tick);

    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);) {
        player_slot *slot = item.kind == MESSAGE_UNRELIABLE
                                ? slots_by_connection(&self->slots, item.connection)
                                : NULL;
        bit_reader reader = { .bytes = item.data, .size = item.size };
        if (!slot || !slot->subscriber ||
            !replication_receive(self->replicator, slot->subscriber, &reader, item.time_us,
                                 slot->late_inputs))
            continue;
        prefetch(slot->used_input, sizeof(input) + sizeof(uint64_t));
        input_history_get(&reader, &slot->inputs, fields, self->tick);
        if (reader.failed || !bits_at_end(&reader))
            observe_bad_packet(self, slot);
    }
}

static void handle_end_without_slot(session *self, const message *item)
{
    waiting_logins_forget(self, item->connection);
    if (item->kind == MESSAGE_CLOSE)
        transfers_note_quit(self, item->connection);
}

void inbox_read_control(session *self, const message_batch *inbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);) {
        if (item.kind == MESSAGE_UNRELIABLE)
            continue;
        player_slot *slot = slots_by_connection(&self->slots, item.connection);
        if (item.kind == MESSAGE_REPLY)
            replies_handle(self, &item);
        else if (item.kind == MESSAGE_GAME)
            game_messages_handle(self, &item);
        else if (item.kind == MESSAGE_HANDOFF)
            handoffs_handle(self, &item);
        else if (!slot && item.kind == MESSAGE_OPEN)
            admission_handle_open(self, &item);
        else if (!slot && (item.kind == MESSAGE_CLOSE || item.kind == MESSAGE_LOST))
            handle_end_without_slot(self, &item);
        else if (slot && item.kind == MESSAGE_CLOSE)
            players_free_slot(self, slot,
                              slot->closing == CLOSE_EVICTED ? TW_DEPART_KICKED : TW_DEPART_QUIT);
        else if (slot && item.kind == MESSAGE_LOST)
            players_disconnect(self, slot);
        else if (slot && item.kind == MESSAGE_RELIABLE && !slot->closing)
            handle_reliable(self, slot, &item);
    }
}
