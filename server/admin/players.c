/* The routes that list and kick a session's players, and send events to its game. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

#include <string.h>

enum { MAX_PAGE = 65536 }; /* so that one page holds all who are connected */
_Static_assert(MAX_PAGE >= NET_MAX_CLIENTS + CONNECTION_SPARES, "a page is too small");

typedef struct player_row {
    session_player slot;
    bool has_slot;
    uint64_t silent_ms;
    char name[TW_MAX_NAME + 1], id[TW_MAX_PLAYER_ID + 1];
} player_row;

/* Paged by entity index, because a world may keep any number of offline players. */
typedef struct player_page {
    uint32_t index, limit;
    bool is_filtered, connected; /* if filtered, only players with this connection state */
    bool has_more;
    uint32_t count, capacity;
    player_row rows[];
} player_page;

void players_begin(api_call *self)
{
    player_page query = { .limit = MAX_PAGE,
                          .is_filtered = json_object_get(self->arguments, "connected") };
    if (!argument_count(self, "cursor", 0, TW_MAX_ENTITIES, &query.index) ||
        !argument_count(self, "limit", 1, MAX_PAGE, &query.limit) ||
        !argument_flag(self, "connected", &query.connected))
        return;
    player_page *page = api_state(self, sizeof *page);
    if (page)
        *page = query;
}

/* The limit is far above the usual number of players, so the page grows as it fills. */
static bool make_room(api_call *self, uint32_t players)
{
    player_page *page = self->state;
    uint32_t needed = players < page->limit - page->count ? page->count + players : page->limit;
    if (needed <= page->capacity)
        return true;
    if (!(page = realloc(page, sizeof *page + needed * sizeof *page->rows)))
        return api_out_of_memory(self);
    page->capacity = needed;
    self->state = page;
    return true;
}

/* True when the page is complete. */
static bool scan_slice(player_page *page, tw_world *world)
{
    uint32_t player_number = ecs_number(world, &tw_player_component);
    for (uint32_t end = page->index + API_SLICE_INDICES; page->index < end; page->index++) {
        if (page->index >= ecs_index_bound(world))
            return true;
        tw_entity entity = ecs_entity_at(world, page->index);
        const tw_player *identity = entity ? ecs_get(world, entity, player_number) : NULL;
        if (!identity || (page->is_filtered && page->connected == tw_has(world, entity, tw_away)))
            continue;
        page->has_more = page->count == page->limit;
        if (page->has_more)
            return true;
        player_row *row = &page->rows[page->count++];
        *row = (player_row){ .slot.entity = entity };
        memcpy(row->name, identity->name, sizeof row->name);
        memcpy(row->id, identity->id, sizeof row->id);
    }
    return false;
}

static int compare_with_row(const void *entity, const void *row)
{
    return (int)ecs_index(*(const tw_entity *)entity) -
           (int)ecs_index(((const player_row *)row)->slot.entity);
}

/* Counted in ticks, because a session that does not tick reads no packets. */
static uint64_t silence_ms(const session *game, const subscriber_stats *link)
{
    session_stats stats = session_statistics(game);
    bool is_silent = link->heard_tick && link->heard_tick < stats.tick;
    return is_silent ? (stats.tick - link->heard_tick - 1) * 1000 / stats.tick_rate : 0;
}

bool players_scan(api_call *self, session *game)
{
    if (!make_room(self, (uint32_t)tw_count(session_world(game), tw_player)))
        return true;
    player_page *page = self->state;
    if (!scan_slice(page, session_world(game)))
        return false;
    session_player slot;
    for (uint32_t i = 0; session_player_at(game, i, &slot); i++) {
        player_row *row =
            bsearch(&slot.entity, page->rows, page->count, sizeof *row, compare_with_row);
        if (row && row->slot.entity == slot.entity) {
            row->slot = slot;
            row->has_slot = true;
            row->silent_ms = silence_ms(game, &slot.link);
        }
    }
    return true;
}

static json_t *row_to_json(const player_row *row)
{
    const subscriber_stats *link = &row->slot.link;
    return json_pack("{so so so sb sb si sf si sI sI ss? sI sb}", "entity",
                     entity_to_json(row->slot.entity), "id", text_to_json(row->id, sizeof row->id),
                     "name", text_to_json(row->name, sizeof row->name), "connected",
                     row->slot.connected, "seated", row->has_slot, "round_trip_ms",
                     link->round_trip_ms, "loss_percent", link->loss * 100,
                     "budget_bytes_per_second", link->bytes_per_second, "bytes_sent",
                     (json_int_t)link->bytes_sent, "late_inputs", (json_int_t)row->slot.late_inputs,
                     "transport", row->slot.connected ? transport_name(row->slot.transport) : NULL,
                     "silent_ms", (json_int_t)row->silent_ms, "leaving", row->slot.leaving);
}

void players_render(api_call *self)
{
    const player_page *page = self->state;
    json_t *players = json_array();
    for (uint32_t i = 0; i < page->count; i++)
        json_array_append_new(players, row_to_json(&page->rows[i]));
    self->answer = json_pack("{so so}", "players", players, "next",
                             page->has_more ? json_integer(page->index) : json_null());
}

/* Matches a player id, or else an entity. Never a name, because players choose their own names. */
static tw_entity find_player_with_slot(session *game, const char *id_or_entity)
{
    tw_world *world = session_world(game);
    tw_entity entity, by_entity = 0;
    bool is_number = entity_parse(id_or_entity, &entity);
    session_player slot;
    for (uint32_t i = 0; *id_or_entity && session_player_at(game, i, &slot); i++) {
        /* The game may have despawned a player who still has a slot. */
        const tw_player *identity =
            tw_has(world, slot.entity, tw_player) ? tw_get(world, slot.entity, tw_player) : NULL;
        if (identity && strncmp(identity->id, id_or_entity, sizeof identity->id) == 0)
            return slot.entity;
        if (identity && is_number && slot.entity == entity)
            by_entity = entity;
    }
    return by_entity;
}

bool players_kick(api_call *self, session *game)
{
    const char *id_or_entity = NULL, *reason = NULL;
    if (!argument_text(self, "player", &id_or_entity) || !argument_text(self, "reason", &reason))
        return true;
    if (!id_or_entity)
        return api_refuse(self, HTTP_BAD_REQUEST, "'player' is missing");
    tw_entity player = find_player_with_slot(game, id_or_entity);
    if (!player)
        return api_refuse(self, HTTP_NOT_FOUND, "no seated player has the id or entity '%.130s'",
                          id_or_entity);
    api_edit(self, game, &(edit){ EDIT_KICK, player, .text = reason });
    return true;
}

/* The argument "value", as a struct of that kind. NULL if the call has been refused. */
static const void *read_value(api_call *self, const tw_component *kind)
{
    json_t *fields = json_object_get(self->arguments, "value");
    void *value = api_state(self, (size_t)kind->size + 1);
    return value && (!fields || values_from_json(self, kind, value, fields)) ? value : NULL;
}

bool event_post(api_call *self, session *game)
{
    const char *name = "";
    if (!argument_text(self, "name", &name))
        return true;
    const tw_component *const *kind = session_game(game)->client_events;
    while (kind && *kind && strcmp((*kind)->name, name) != 0)
        kind++;
    if (!kind || !*kind)
        return api_refuse(self, HTTP_BAD_REQUEST, "the game takes no event '%.64s'", name);

    const void *value = read_value(self, *kind);
    if (value)
        api_edit(self, game, &(edit){ EDIT_EVENT, .parts = { { *kind, value } } });
    return true;
}

bool message_post(api_call *self, session *game)
{
    const char *name = "";
    if (!argument_text(self, "name", &name))
        return true;
    const tw_component *kind = session_message_kind(game, name);
    if (!kind)
        return api_refuse(self, HTTP_BAD_REQUEST, "the game takes no message '%.64s'", name);
    const void *value = read_value(self, kind);
    if (value)
        api_edit(self, game, &(edit){ EDIT_MESSAGE, .parts = { { kind, value } } });
    return true;
}
