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
        .kept = self->options.keep != 0,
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

static const subscriber *mirror_of(const session *self, tw_entity player)
{
    const seat *taken = seats_of_player(&self->seats, player);
    return taken ? taken->mirror : NULL;
}

bool session_shows(const session *self, tw_entity player, tw_entity entity)
{
    const subscriber *mirror = mirror_of(self, player);
    return mirror && replication_shows(self->mirrors, mirror, entity);
}

uint64_t session_bytes_to(const session *self, tw_entity player)
{
    const subscriber *mirror = mirror_of(self, player);
    return mirror ? subscriber_statistics(mirror).bytes_sent : 0;
}

uint64_t session_bytes_of(const session *self, const char *component)
{
    const catalog *components = session_catalog(self);
    uint32_t number = catalog_find(components, component);
    return number < components->components.count
               ? replication_component_bytes(self->mirrors, number)
               : 0;
}
