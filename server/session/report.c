/* What a host can ask a session about itself. */
#include "server/session/state.h"

session_stats session_statistics(const session *self)
{
    return (session_stats){
        .tick = tw_world_tick(self->world),
        .tick_rate = self->options.tick_rate,
        .max_players = self->options.max_players,
        .players = self->seats.connected,
        .away = self->seats.all.count - self->seats.connected,
        .saves_asked = self->saves_asked,
        .kept = self->options.run_while_empty != 0,
        .ended = self->stage == STAGE_ENDED,
        .broken = self->stage == STAGE_BROKEN,
        .game_ns = self->game_ns,
        .replication_ns = self->replication_ns,
    };
}

tw_world *session_world(session *self)
{
    return self->world;
}

const tw_game *session_game(const session *self)
{
    return &self->game;
}

bool session_player_at(const session *self, uint32_t index, session_player *found)
{
    if (index >= self->seats.all.count)
        return false;
    const seat *taken = self->seats.all.items[index];
    *found = (session_player){ .entity = taken->player,
                               .connected = taken->state != SEAT_HELD,
                               .late_inputs = taken->late_inputs };
    if (taken->mirror)
        found->link = subscriber_statistics(taken->mirror);
    return true;
}

bool session_is_visible(const session *self, tw_entity player, tw_entity entity)
{
    const seat *taken = seats_of_player(&self->seats, player);
    return taken && seat_sees(taken, self->mirrors, entity);
}

uint64_t session_bytes_of(const session *self, const char *component)
{
    const catalog *components = session_catalog(self);
    uint32_t number = catalog_find(components, component);
    return number < components->components.count
               ? replication_component_bytes(self->mirrors, number)
               : 0;
}
