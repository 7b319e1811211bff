#include "server/session/players/slots.h"

static uint64_t connection_key(uint32_t connection)
{
    return (uint64_t)connection + 1;
}

static player_slot *find_slot(const player_slots *self, const hash_map *indices, uint64_t key)
{
    uint32_t index = map_get(indices, key);
    return index == MAP_ABSENT ? NULL : self->all.items[index];
}

player_slot *slots_by_connection(const player_slots *self, uint32_t connection)
{
    return find_slot(self, &self->by_connection, connection_key(connection));
}

player_slot *slots_by_player(const player_slots *self, tw_entity player)
{
    return find_slot(self, &self->by_player, player);
}

player_slot *slots_add(player_slots *self, tw_entity player)
{
    player_slot *added = calloc(1, sizeof *added);
    if (!added || !array_reserve(&self->all, self->all.count + 1) ||
        !map_put(&self->by_player, player, self->all.count)) {
        free(added);
        return NULL;
    }
    added->player = player;
    return self->all.items[self->all.count++] = added;
}

bool slots_connect(player_slots *self, player_slot *slot, uint32_t connection)
{
    uint32_t index = map_get(&self->by_player, slot->player);
    if (!map_put(&self->by_connection, connection_key(connection), index))
        return false;
    slot->connection = connection;
    slot->state = SLOT_CONNECTED;
    self->connected++;
    return true;
}

void slots_disconnect(player_slots *self, player_slot *slot, replication *replicator)
{
    if (slot->state == SLOT_AWAY)
        return;
    subscriber *leaving = slot->subscriber;
    slot_forget_subscriber(slot);
    if (leaving)
        replication_unsubscribe(replicator, leaving);
    map_remove(&self->by_connection, connection_key(slot->connection));

    slot->state = SLOT_AWAY;
    self->connected--;
}

static void destroy(player_slot *self)
{
    slot_reset_streams(self);
    payload_queue_free(&self->payloads);
    free(self);
}

void slots_remove(player_slots *self, player_slot *slot)
{
    uint32_t index = map_get(&self->by_player, slot->player);
    player_slot *moved = self->all.items[--self->all.count];
    self->all.items[index] = moved;
    map_probe(&self->by_player, moved->player)->value = index;
    if (moved->state != SLOT_AWAY)
        map_probe(&self->by_connection, connection_key(moved->connection))->value = index;
    map_remove(&self->by_player, slot->player);
    destroy(slot);
}

void slots_free(player_slots *self)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        destroy(self->all.items[i]);
    array_free(&self->all);
    map_free(&self->by_connection);
    map_free(&self->by_player);
}

void slot_close_later(player_slot *self, slot_close_kind closing, const char *reason)
{
    if (closing <= self->closing)
        return;
    self->closing = closing;
    error_set(&self->reason, "%s", reason);
}

void slot_kick(player_slot *self, const char *reason)
{
    if (self->closing == CLOSE_EVICTED)
        return;
    slot_close_later(self, CLOSE_EVICTED, reason);
    self->reason.cause = TW_CAUSE_KICKED;
}

void slot_forget_subscriber(player_slot *self)
{
    if (self->subscriber) {
        subscriber_stats last = subscriber_statistics(self->subscriber);
        memcpy(self->subscription.centre, last.centre, sizeof last.centre);
    }
    self->subscriber = NULL;
}

void slot_reset_streams(player_slot *self)
{
    input_history_free(&self->inputs);
    event_queue_free(&self->outgoing);
    free(self->used_input);
    self->current_input = self->used_input = NULL;
    self->late_inputs = self->events_received = self->events_acked = 0;
    self->events_cost = self->events_credit = 0;
    self->epoch++;
}
