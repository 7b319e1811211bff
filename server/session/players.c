#include "server/session/players.h"

#include "common/base/random.h"
#include "server/ecs/host.h"

static const tw_field player_fields[] = {
    { TW_FIELD(tw_player, name) },
    { TW_FIELD(tw_player, id) },
    { TW_FIELD(tw_player, data) },
};
const tw_component tw_player_component = { TW_COMPONENT(tw_player, player_fields) };
const tw_component tw_away_component = { TW_TAG(tw_away) };
const tw_component tw_keep_component = { TW_TAG(tw_keep) };

/* Seeded, so that nobody can choose an id that has another's key. */
static uint64_t key_of(const session *self, const char *id)
{
    const char *end = memchr(id, '\0', TW_MAX_PLAYER_ID);
    return random_hash(self->config.seed, id, end ? (size_t)(end - id) : TW_MAX_PLAYER_ID) | 1;
}

static bool remember(session *self, tw_entity player, const char *id)
{
    return !id[0] || map_put(&self->player_indices, key_of(self, id), ecs_index(player));
}

static void on_player_removed(const tw_notice *notice)
{
    session *self = notice->context;
    uint64_t key = key_of(self, ((const tw_player *)notice->value)->id);
    if (map_get(&self->player_indices, key) == ecs_index(notice->entity))
        map_remove(&self->player_indices, key);
    self->out_of_memory |= !map_put(&self->departed, notice->entity, 0);
}

bool players_watch(session *self)
{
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
    self->out_of_memory |= !remember(self, player, who->id);
    return player;
}

static void tell(session *self, void (*callback)(tw_world *, tw_entity), tw_entity player)
{
    if (callback && tw_alive(self->world, player))
        callback(self->world, player);
}

void players_go_away(session *self, tw_entity player)
{
    if (!tw_alive(self->world, player) || tw_has(self->world, player, tw_away))
        return;
    tw_add(self->world, player, tw_away);
    tell(self, self->game.away, player);
}

void players_come_back(session *self, tw_entity player)
{
    if (!tw_has(self->world, player, tw_away))
        return;
    tw_remove(self->world, player, tw_away);
    tell(self, self->game.back, player);
}

bool players_can_return(const session *self, tw_entity player)
{
    return tw_has(self->world, player, tw_player) && tw_get(self->world, player, tw_player)->id[0];
}

/* Not one whose id ends with its login, who would stay for ever. */
static bool is_kept(const session *self, tw_entity player)
{
    return tw_has(self->world, player, tw_keep) && players_can_return(self, player) &&
           strncmp(tw_get(self->world, player, tw_player)->id, JOIN_ONCE_PREFIX,
                   strlen(JOIN_ONCE_PREFIX)) != 0;
}

static void depart(session *self, tw_entity player)
{
    tell(self, self->game.leave, player);
    if (tw_alive(self->world, player))
        tw_despawn(self->world, player);
}

void players_give_up(session *self, seat *taken)
{
    tw_entity player = taken->player;
    seats_disconnect(&self->seats, taken, self->mirrors);
    seats_remove(&self->seats, taken);
    if (is_kept(self, player))
        players_go_away(self, player);
    else
        depart(self, player);
}

static uint64_t end_of_grace(const session *self)
{
    return self->tick + (uint64_t)((double)self->options.grace_seconds * self->options.tick_rate);
}

void players_hold(session *self, seat *taken)
{
    if (!players_can_return(self, taken->player)) {
        players_give_up(self, taken);
        return;
    }
    seats_disconnect(&self->seats, taken, self->mirrors);
    taken->deadline_tick = end_of_grace(self);
    players_go_away(self, taken->player);
}

static void despawn_orphans(tw_chunk *chunk)
{
    const hash_map *departed = chunk->context;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    for (uint32_t i = 0; i < chunk->count; i++)
        if (map_get(departed, owners[i].player) != MAP_ABSENT)
            tw_despawn(chunk->world, chunk->entities[i]);
}

/* One pass for all who left together. */
void players_clear_up(session *self)
{
    while (self->departed.count) {
        hash_map departed = self->departed;
        self->departed = (hash_map){ 0 };
        tw_each(self->world, .run = despawn_orphans, .terms = TW_TERMS(TW_READ(tw_owner)),
                .context = &departed);
        map_free(&departed);
    }
}

typedef struct release {
    session *host;
    ARRAY(tw_entity) players;
} release;

static void list_seatless(tw_chunk *chunk)
{
    release *found = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++)
        if (!seats_of_player(&found->host->seats, chunk->entities[i]))
            found->host->out_of_memory |= !array_push(&found->players, chunk->entities[i]);
}

/* A rehearsal has no seats at all. */
void players_release(session *self)
{
    if (!tw_count(self->world, tw_away) || self->config.dry_run)
        return;
    release found = { .host = self };
    tw_each(self->world, .run = list_seatless, .context = &found,
            .terms = TW_TERMS(TW_HAS(tw_player), TW_HAS(tw_away), TW_WITHOUT(tw_keep)));
    for (uint32_t i = 0; i < found.players.count; i++)
        depart(self, found.players.items[i]);
    array_free(&found.players);
}

static void inherit_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    const tw_player *who = tw_read(chunk, tw_player);
    for (uint32_t i = 0; i < chunk->count; i++) {
        self->out_of_memory |= !remember(self, chunk->entities[i], who[i].id);
        /* The save lacks it if it is new, renamed or transient. */
        if (self->game.input)
            tw_component_add(self->world, chunk->entities[i], self->game.input);
    }
}

static void seat_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = chunk->entities[i];
        if (is_kept(self, player) && tw_has(self->world, player, tw_away))
            continue;
        self->out_of_memory |= !seats_add(&self->seats, player);
    }
}

static void take_over_seats(session *self, session *predecessor)
{
    self->seats = predecessor->seats;
    predecessor->seats = (seating){ 0 };
    for (uint32_t i = 0; i < self->seats.all.count; i++) {
        seat *moved = self->seats.all.items[i];
        seat_leave_view(moved);
        if (moved->state != SEAT_HELD)
            moved->state = SEAT_TAKEN;
        if (self->schema_id != predecessor->schema_id)
            seat_forget_exchanges(moved);
    }

    if (predecessor->stage == STAGE_ENDING) {
        self->stage = STAGE_ENDING;
        self->ending = predecessor->ending;
    }
}

/* What happened since its last tick, as by the admin API, is still to be dealt with. */
static void copy_unfinished(session *self, const session *predecessor)
{
    const hash_map *departed = &predecessor->departed;
    for (uint32_t i = 0; i < departed->capacity; i++)
        if (departed->cells[i].key)
            self->out_of_memory |= !map_put(&self->departed, departed->cells[i].key, 0);
    if (self->schema_id == predecessor->schema_id)
        self->out_of_memory |= !events_copy(&self->unsorted, &predecessor->unsorted);
}

bool players_inherit(session *self, const session *predecessor)
{
    if (predecessor)
        copy_unfinished(self, predecessor);
    tw_each(self->world, .run = inherit_chunk, .terms = TW_TERMS(TW_READ(tw_player)),
            .context = self);
    return !self->out_of_memory;
}

bool players_seat(session *self, session *predecessor)
{
    if (!predecessor && !self->config.dry_run)
        tw_each(self->world, .run = seat_chunk, .terms = TW_TERMS(TW_HAS(tw_player)),
                .context = self);
    if (self->out_of_memory)
        return false;

    if (predecessor)
        take_over_seats(self, predecessor);
    else
        for (uint32_t i = self->seats.all.count; i-- > 0;)
            players_hold(self, self->seats.all.items[i]);
    return true;
}
