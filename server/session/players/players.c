#include "server/session/players/players.h"

#include "common/base/random.h"
#include "server/ecs/host.h"
#include "server/session/callbacks.h"
#include "server/session/players/departures.h"
#include "server/session/transfers/characters.h"

#include <tickwire/synced.h>

static const tw_field player_fields[] = {
    { TW_FIELD(tw_player, name) },
    { TW_FIELD(tw_player, id) },
    { TW_FIELD(tw_player, data) },
};
const tw_component tw_player_component = { TW_COMPONENT(tw_player, player_fields) };
const tw_component tw_away_component = { TW_TAG(tw_away) };
const tw_component tw_keep_component = { TW_TAG(tw_keep) };

const error PLAYER_REPLACED = { "the player has logged in from somewhere else", TW_CAUSE_REPLACED };

/* Seeded, so that nobody can choose an id that has another's key. */
static uint64_t key_of(const session *self, const char *id)
{
    return random_hash(self->config.seed, id, strnlen(id, TW_MAX_PLAYER_ID)) | 1;
}

bool players_index(session *self, tw_entity player, const char *id)
{
    return !id[0] || map_put(&self->player_indices, key_of(self, id), ecs_index(player));
}

static void on_player_removed(const tw_notice *notice)
{
    session *self = notice->context;
    uint64_t key = key_of(self, ((const tw_player *)notice->value)->id);
    if (notice->entity != self->dropped_player) {
        departures_on_player_removed(self, notice->entity);
        characters_on_player_removed(self, notice->entity);
    }
    if (map_get(&self->player_indices, key) == ecs_index(notice->entity))
        map_remove(&self->player_indices, key);
    self->out_of_memory |= !map_put(&self->removed_players, notice->entity, 0);
}

bool players_observe(session *self)
{
    /* By name, because a game has its own copy of the description. */
    for (const tw_component *const *each = self->game.components; each && *each; each++)
        if (strcmp((*each)->name, tw_profile_component.name) == 0 &&
            (*each)->size == sizeof(tw_profile))
            self->profile = *each;
    return tw_observe(self->world, .component = &tw_player_component,
                      .on_remove = on_player_removed, .context = self);
}

tw_entity players_find(const session *self, const char *id)
{
    uint32_t index = id[0] ? map_get(&self->player_indices, key_of(self, id)) : MAP_ABSENT;
    tw_entity player = index == MAP_ABSENT ? 0 : ecs_entity_at(self->world, index);
    const tw_player *who = player ? tw_get(self->world, player, tw_player) : NULL;
    return who && strncmp(who->id, id, sizeof who->id) == 0 ? player : 0;
}

tw_entity players_spawn(session *self, const tw_player *who)
{
    tw_entity player = tw_spawn(self->world, { &tw_player_component, who }, TW_WITH_TAG(tw_view),
                                TW_WITH_TAG(tw_owner), { self->game.input, NULL });
    if (!tw_alive(self->world, player))
        return 0;
    tw_set(self->world, player, tw_owner, player);
    self->out_of_memory |= !players_index(self, player, who->id);
    return player;
}

void players_write_profile(session *self, tw_entity player, const char *name)
{
    tw_world *world = self->world;
    if (!self->profile || !tw_has(world, player, tw_player))
        return;
    tw_profile profile = { .away = tw_has(world, player, tw_away) };
    if (!name && tw_component_has(world, player, self->profile))
        name = ((const tw_profile *)tw_component_get(world, player, self->profile))->name;
    memcpy(profile.name, name ? name : tw_get(world, player, tw_player)->name, TW_MAX_NAME);
    tw_component_set(world, player, self->profile, &profile);
}

void players_mark_away(session *self, tw_entity player)
{
    if (!tw_alive(self->world, player) || tw_has(self->world, player, tw_away))
        return;
    tw_add(self->world, player, tw_away);
    players_write_profile(self, player, NULL);
    CALL_PLAYER(self, away, player);
}

void players_mark_back(session *self, tw_entity player)
{
    if (!tw_has(self->world, player, tw_away))
        return;
    tw_remove(self->world, player, tw_away);
    players_write_profile(self, player, NULL);
    CALL_PLAYER(self, back, player);
}

bool players_can_return(const session *self, tw_entity player)
{
    return tw_has(self->world, player, tw_player) && tw_get(self->world, player, tw_player)->id[0];
}

/* A guest without a key is not kept: it could never return, and would stay for ever. */
bool players_is_kept(const session *self, tw_entity player)
{
    return tw_has(self->world, player, tw_keep) && players_can_return(self, player) &&
           join_id_lasts(tw_get(self->world, player, tw_player)->id);
}

void players_free_slot(session *self, player_slot *slot, enum tw_depart_cause cause)
{
    tw_entity player = slot->player;
    bool stays = players_is_kept(self, player);
    departures_begin(self, player, cause, !stays);
    slots_disconnect(&self->slots, slot, self->replicator);
    slots_remove(&self->slots, slot);
    if (stays)
        players_mark_away(self, player);
    else
        CALL_PLAYER(self, leave, player);
    departures_finish(self);
    if (stays)
        characters_write(self, player, HANDOFF_KEEP);
}

static void remove_slot_of(session *self, tw_entity player, bool closes)
{
    player_slot *slot = slots_by_player(&self->slots, player);
    if (!slot)
        return;
    events_send_last(self, slot);
    if (closes && slot->state != SLOT_AWAY)
        session_send_close(self, MESSAGE_CLOSE, slot->connection, &PLAYER_REPLACED);
    slots_disconnect(&self->slots, slot, self->replicator);
    slots_remove(&self->slots, slot);
}

void players_expel(session *self, tw_entity player, enum tw_depart_cause cause,
                   handoff_player *captured)
{
    departures_begin(self, player, cause, true);
    self->departure.captured = captured;
    CALL_PLAYER(self, leave, player);
    departures_finish(self);
    remove_slot_of(self, player, !captured);
}

void players_drop(session *self, tw_entity player)
{
    self->dropped_player = player;
    if (tw_alive(self->world, player))
        tw_despawn(self->world, player);
    self->dropped_player = 0;
    remove_slot_of(self, player, true);
}

static uint64_t end_of_grace(const session *self)
{
    return self->tick + (uint64_t)((double)self->options.grace_seconds * self->options.tick_rate);
}

void players_disconnect(session *self, player_slot *slot)
{
    if (!players_can_return(self, slot->player)) {
        players_free_slot(self, slot, TW_DEPART_TIMED_OUT);
        return;
    }
    slots_disconnect(&self->slots, slot, self->replicator);
    slot->deadline_tick = end_of_grace(self);
    players_mark_away(self, slot->player);
}

static void despawn_owned_chunk(tw_chunk *chunk)
{
    const hash_map *removed_players = chunk->context;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    for (uint32_t i = 0; i < chunk->count; i++)
        if (map_get(removed_players, owners[i].player) != MAP_ABSENT)
            tw_despawn(chunk->world, chunk->entities[i]);
}

/* One pass for all who left together. */
void players_despawn_owned(session *self)
{
    while (self->removed_players.count) {
        hash_map removed_players = self->removed_players;
        self->removed_players = (hash_map){ 0 };
        tw_each(self->world, .run = despawn_owned_chunk, .terms = TW_TERMS(TW_READ(tw_owner)),
                .context = &removed_players);
        map_free(&removed_players);
    }
}

typedef struct slotless_players {
    session *session;
    ARRAY(tw_entity) players;
} slotless_players;

static void list_slotless(tw_chunk *chunk)
{
    slotless_players *found = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++)
        if (!slots_by_player(&found->session->slots, chunk->entities[i]))
            found->session->out_of_memory |= !array_push(&found->players, chunk->entities[i]);
}

/* A dry run has no slots at all. */
void players_remove_unkept(session *self)
{
    if (!tw_count(self->world, tw_away) || self->config.dry_run)
        return;
    slotless_players found = { .session = self };
    tw_each(self->world, .run = list_slotless, .context = &found,
            .terms = TW_TERMS(TW_HAS(tw_player), TW_HAS(tw_away), TW_WITHOUT(tw_keep)));
    for (uint32_t i = 0; i < found.players.count; i++) {
        departures_begin(self, found.players.items[i], TW_DEPART_OFFLINE, true);
        CALL_PLAYER(self, leave, found.players.items[i]);
        departures_finish(self);
    }
    array_free(&found.players);
}
