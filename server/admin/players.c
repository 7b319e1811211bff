/* A session's players, and what the operator can tell its game. */
#include "server/admin/routes.h"
#include "server/admin/values.h"

#include <string.h>

typedef struct player_row {
    session_player seat;
    char name[TW_MAX_NAME + 1], id[TW_MAX_PLAYER_ID + 1];
} player_row;

typedef struct player_rows {
    uint32_t count;
    player_row items[];
} player_rows;

/* A game may have despawned a player whose seat is not yet given up. */
static const tw_player *identity_of(session *game, tw_entity player)
{
    tw_world *world = session_world(game);
    return tw_has(world, player, tw_player) ? tw_get(world, player, tw_player) : NULL;
}

bool players_copy(call *self, room *item)
{
    session *game = room_session(item);
    session_stats stats = session_statistics(game);
    player_rows *rows =
        call_state(self, sizeof *rows + (stats.players + stats.away) * sizeof *rows->items);
    session_player seat;
    for (uint32_t i = 0; rows && session_player_at(game, i, &seat); i++) {
        const tw_player *who = identity_of(game, seat.entity);
        if (!who)
            continue;
        player_row *row = &rows->items[rows->count++];
        row->seat = seat;
        memcpy(row->name, who->name, sizeof row->name);
        memcpy(row->id, who->id, sizeof row->id);
    }
    return true;
}

static json_t *row_to_json(const player_row *row)
{
    const subscriber_stats *link = &row->seat.link;
    return json_pack(
        "{so so so sb si sf si sI sI}", "entity", entity_to_json(row->seat.entity), "id",
        text_to_json(row->id, sizeof row->id), "name", text_to_json(row->name, sizeof row->name),
        "connected", row->seat.connected, "round_trip_ms", link->round_trip_ms, "loss_percent",
        link->loss * 100, "budget_bytes_per_second", link->bytes_per_second, "bytes_sent",
        (json_int_t)link->bytes_sent, "late_inputs", (json_int_t)row->seat.late_inputs);
}

void players_render(call *self)
{
    const player_rows *rows = self->state;
    json_t *players = json_array();
    for (uint32_t i = 0; i < rows->count; i++)
        json_array_append_new(players, row_to_json(&rows->items[i]));
    self->answer = json_pack("{so}", "players", players);
}

/* By id, and failing that by entity. Never by name, which anyone may take. */
static tw_entity find_player(session *game, const char *wanted)
{
    tw_entity entity;
    session_player seat;
    for (uint32_t i = 0; *wanted && session_player_at(game, i, &seat); i++) {
        const tw_player *who = identity_of(game, seat.entity);
        if (who && strncmp(who->id, wanted, sizeof who->id) == 0)
            return seat.entity;
    }
    return entity_parse(wanted, &entity) && identity_of(game, entity) ? entity : 0;
}

bool players_kick(call *self, room *item)
{
    const char *wanted = NULL, *reason = NULL;
    if (!call_text(self, "player", &wanted) || !call_text(self, "reason", &reason))
        return true;
    if (!wanted)
        return call_refuse(self, HTTP_BAD_REQUEST, "'player' is missing");
    tw_entity player = find_player(room_session(item), wanted);
    if (!player)
        return call_refuse(self, HTTP_NOT_FOUND, "no player has the id or entity '%.130s'", wanted);
    tw_kick(session_world(room_session(item)), player, reason);
    return true;
}

bool event_post(call *self, room *item)
{
    const char *name = "";
    if (!call_text(self, "name", &name))
        return true;
    const tw_component *const *kind = session_game(room_session(item))->client_events;
    while (kind && *kind && strcmp((*kind)->name, name) != 0)
        kind++;
    if (!kind || !*kind)
        return call_refuse(self, HTTP_BAD_REQUEST, "the game takes no event '%.64s'", name);

    json_t *given = json_object_get(self->arguments, "value");
    void *value = call_state(self, (size_t)(*kind)->size + 1);
    if (!value || (given && !values_from_json(self, *kind, value, given)))
        return true;
    return session_raise_event(room_session(item), *kind, value) || call_out_of_memory(self);
}
