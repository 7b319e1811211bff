#include "server/session/players/restored.h"

#include "server/session/players/departures.h"
#include "server/session/players/players.h"

static void index_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    const tw_player *who = tw_read(chunk, tw_player);
    for (uint32_t i = 0; i < chunk->count; i++) {
        self->out_of_memory |= !players_index(self, chunk->entities[i], who[i].id);
        players_write_profile(self, chunk->entities[i], NULL);
        /* The save lacks the input if it is new, renamed or transient. */
        if (self->game.input)
            tw_component_add(self->world, chunk->entities[i], self->game.input);
    }
}

static void add_slots_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = chunk->entities[i];
        if (players_is_kept(self, player) && tw_has(self->world, player, tw_away))
            continue;
        self->out_of_memory |= !slots_add(&self->slots, player);
    }
}

/* The players that `restore` despawned depart from the old world, which still has them. */
static void end_despawned_logins(const session *self, session *predecessor)
{
    for (uint32_t i = 0; i < predecessor->slots.all.count; i++) {
        tw_entity player = predecessor->slots.all.items[i]->player;
        if (!tw_has(self->world, player, tw_player))
            departures_end_login(predecessor, player, TW_DEPART_DESPAWNED);
    }
}

static void take_over_slots(session *self, session *predecessor)
{
    session_set_stop_reason(predecessor, TW_STOP_RELOAD);
    end_despawned_logins(self, predecessor);
    predecessor->all_departed = true;
    self->slots = predecessor->slots;
    predecessor->slots = (player_slots){ 0 };
    self->requests = predecessor->requests;
    predecessor->requests = (open_requests){ 0 };
    self->payloads = predecessor->payloads;
    memset(&predecessor->payloads, 0, sizeof predecessor->payloads);
    self->reserved_slots = predecessor->reserved_slots;
    memset(&predecessor->reserved_slots, 0, sizeof predecessor->reserved_slots);
    self->waiting_logins = predecessor->waiting_logins;
    memset(&predecessor->waiting_logins, 0, sizeof predecessor->waiting_logins);
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *moved = self->slots.all.items[i];
        slot_forget_subscriber(moved);
        if (moved->state != SLOT_AWAY)
            moved->state = SLOT_CONNECTED;
        if (self->schema_id != predecessor->schema_id)
            slot_reset_streams(moved);
    }

    if (predecessor->stage == STAGE_ENDING) {
        self->stage = STAGE_ENDING;
        self->end_reason = predecessor->end_reason;
    }
}

/* Changes since the predecessor's last tick, such as the admin API's, have yet to be handled. */
static void copy_unfinished(session *self, const session *predecessor)
{
    const hash_map *removed_players = &predecessor->removed_players;
    for (uint32_t i = 0; i < removed_players->capacity; i++)
        if (removed_players->cells[i].key)
            self->out_of_memory |=
                !map_put(&self->removed_players, removed_players->cells[i].key, 0);
    if (self->schema_id == predecessor->schema_id)
        self->out_of_memory |= !events_copy(&self->events, &predecessor->events);
}

bool players_index_restored(session *self, const session *predecessor)
{
    if (predecessor)
        copy_unfinished(self, predecessor);
    tw_each(self->world, .run = index_chunk, .terms = TW_TERMS(TW_READ(tw_player)),
            .context = self);
    return !self->out_of_memory;
}

bool players_restore_slots(session *self, session *predecessor)
{
    if (!predecessor && !self->config.dry_run)
        tw_each(self->world, .run = add_slots_chunk, .terms = TW_TERMS(TW_HAS(tw_player)),
                .context = self);
    if (self->out_of_memory)
        return false;

    if (predecessor)
        take_over_slots(self, predecessor);
    else
        for (uint32_t i = self->slots.all.count; i-- > 0;)
            players_disconnect(self, self->slots.all.items[i]);
    return true;
}
