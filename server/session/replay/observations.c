#include "server/session/replay/observations.h"

#include "protocol/schema/scalar.h"

static link_quality measure_link(const player_slot *slot)
{
    subscriber_stats stats =
        slot->subscriber ? subscriber_statistics(slot->subscriber) : (subscriber_stats){ 0 };
    return (link_quality){ stats.loss, stats.round_trip_ms, stats.bytes_per_second };
}

link_quality observe_link(session *self, player_slot *slot)
{
    step_log *steps = &self->steps;
    if (!steps_are_exact(steps))
        return measure_link(slot);
    if (steps->is_replaying || slot->link_step == steps->count)
        return slot->link;

    link_quality now = measure_link(slot), before = slot->link;
    slot->link = now;
    slot->link_step = steps->count;
    if (now.loss != before.loss || now.round_trip_ms != before.round_trip_ms ||
        now.bytes_per_second != before.bytes_per_second) {
        byte_writer *writer = steps_begin_observation(steps, slot->player);
        bytes_put_number(writer, scalar_word_of_real(TW_F64, now.loss));
        bytes_put_number(writer, now.round_trip_ms);
        bytes_put_number(writer, now.bytes_per_second);
        steps_end_item(steps, ITEM_LINK);
    }
    return now;
}

void observations_apply_link(session *self, byte_reader item)
{
    player_slot *slot = slots_by_player(&self->slots, bytes_get_number(&item, UINT64_MAX));
    if (!slot)
        return;
    slot->link.loss = scalar_real_of_word(TW_F64, bytes_get_number(&item, UINT64_MAX));
    slot->link.round_trip_ms = (uint32_t)bytes_get_number(&item, UINT32_MAX);
    slot->link.bytes_per_second = (uint32_t)bytes_get_number(&item, UINT32_MAX);
}

void observe_link_failure(session *self, player_slot *slot)
{
    byte_reader item;
    if (self->steps.is_replaying &&
        steps_take_observation(&self->steps, ITEM_LINK_FAILURE, slot->player, &item)) {
        slot_close_kind closing = (slot_close_kind)bytes_get_number(&item, CLOSE_DROPPED);
        slot_close_later(slot, closing, bytes_get_text(&item));
    }
    if (self->steps.is_replaying)
        return;
    const char *failure = slot->subscriber ? subscriber_failure(slot->subscriber) : NULL;
    if (!failure && !(slot->subscriber && subscriber_is_stalled(slot->subscriber)))
        return;

    slot_close_kind closing = failure ? CLOSE_DROPPED : CLOSE_STALLED;
    const char *reason = failure ? failure : SLOT_STALLED_REASON;
    slot_close_later(slot, closing, reason);
    if (steps_are_recorded(&self->steps)) {
        byte_writer *writer = steps_begin_observation(&self->steps, slot->player);
        bytes_put_number(writer, closing);
        bytes_put_text(writer, reason);
        steps_end_item(&self->steps, ITEM_LINK_FAILURE);
    }
}

void observe_bad_packet(session *self, player_slot *slot)
{
    steps_observe(&self->steps, ITEM_BAD_PACKET, 0, slot->player);
    slot_close_later(slot, CLOSE_EVICTED, REPLICATION_MALFORMED);
}

void observations_apply_bad_packets(session *self)
{
    for (tw_entity player; (player = steps_observe(&self->steps, ITEM_BAD_PACKET, 0, 0));) {
        player_slot *slot = slots_by_player(&self->slots, player);
        if (slot)
            slot_close_later(slot, CLOSE_EVICTED, REPLICATION_MALFORMED);
    }
}

/* Each viewer is written as the number of slots that were passed over since the last. */
static void find_viewers(session *self, tw_entity entity, slot_pointers *viewers)
{
    step_log *steps = &self->steps;
    byte_writer *writer = steps->record ? steps_begin_observation(steps, (uint32_t)entity) : NULL;
    for (uint32_t i = 0, next = 0; i < self->slots.all.count; i++) {
        if (!slot_sees(self->slots.all.items[i], self->replicator, entity))
            continue;
        self->out_of_memory |= !array_push(viewers, self->slots.all.items[i]);
        if (writer)
            bytes_put_number(writer, i - next);
        next = i + 1;
    }
    if (writer)
        steps_end_item(steps, ITEM_VIEWERS);
}

static void read_viewers(session *self, byte_reader item, slot_pointers *viewers)
{
    for (uint64_t i = 0; item.left; i++) {
        i += bytes_get_number(&item, UINT32_MAX);
        if (i < self->slots.all.count)
            self->out_of_memory |= !array_push(viewers, self->slots.all.items[i]);
    }
}

uint32_t observe_viewers(session *self, tw_entity entity, slot_pointers *viewers)
{
    uint32_t before = viewers->count;
    byte_reader item;
    if (!self->steps.is_replaying)
        find_viewers(self, entity, viewers);
    else if (steps_take_observation(&self->steps, ITEM_VIEWERS, (uint32_t)entity, &item))
        read_viewers(self, item, viewers);
    return viewers->count - before;
}
