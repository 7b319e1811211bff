/* What a host can ask a session about itself. */
#include "server/session/state.h"

session_stats session_statistics(const session *self)
{
    return (session_stats){
        .tick = tw_world_tick(self->world),
        .tick_rate = self->options.tick_rate,
        .max_players = self->options.max_players,
        .players = self->slots.connected,
        .away = self->slots.all.count - self->slots.connected,
        .reserved_slots = self->reserved_slots.count,
        .logins = self->logins,
        .topic_mask = self->topic_mask,
        .saves_asked = self->saves_asked,
        .kept = self->options.run_while_empty != 0,
        .ended = self->stage == STAGE_ENDED && !self->steps.is_replaying,
        .is_replay = self->steps.is_replaying,
        .broken = self->stage == STAGE_BROKEN,
        .game_ns = self->game_ns,
        .replication_ns = self->replication_ns,
    };
}

tw_world *session_world(session *self)
{
    return self->world;
}

const uint8_t *session_schema(const session *self, size_t *size)
{
    *size = self->schema.bytes.count;
    return self->schema.bytes.items;
}

const tw_game *session_game(const session *self)
{
    return &self->game;
}

bool session_player_at(const session *self, uint32_t index, session_player *found)
{
    if (index >= self->slots.all.count)
        return false;
    const player_slot *slot = self->slots.all.items[index];
    *found = (session_player){ .entity = slot->player,
                               .connected = slot->state != SLOT_AWAY,
                               .transport = slot->transport,
                               .leaving = slot->closing == CLOSE_EVICTED,
                               .late_inputs = slot->late_inputs };
    if (slot->subscriber)
        found->link = subscriber_statistics(slot->subscriber);
    if (self->steps.is_replaying)
        found->link.heard_tick = 0; /* no packets were recorded */
    return true;
}

bool session_is_visible(const session *self, tw_entity player, tw_entity entity)
{
    const player_slot *slot = slots_by_player(&self->slots, player);
    return slot && slot_sees(slot, self->replicator, entity);
}

uint64_t session_bytes_of(const session *self, const char *component)
{
    const catalog *components = session_catalog(self);
    uint32_t number = catalog_find(components, component);
    return number < components->components.count
               ? replication_component_bytes(self->replicator, number)
               : 0;
}
