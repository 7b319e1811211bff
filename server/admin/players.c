/* A session's players, and what the operator can tell its game. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

#include <string.h>

enum { MAX_PAGE = 4096 }; /* so that one page holds all who are connected */
_Static_assert(MAX_PAGE >= NET_MAX_CLIENTS + NET_SPARE_PEERS, "a page is too small");

typedef struct player_row {
    session_player seat;
    bool seated;
    char name[TW_MAX_NAME + 1], id[TW_MAX_PLAYER_ID + 1];
} player_row;

/* Like a list of entities it goes by index, since a world may keep any number of players. */
typedef struct player_page {
    uint32_t index, limit;
    bool is_filtered, connected; /* the second is what the filter asks for */
    bool has_more;
    uint32_t count;
    player_row rows[];
} player_page;

/* A game may have despawned a player whose seat is not yet given up. */
static const tw_player *identity_of(session *game, tw_entity player)
{
    tw_world *world = session_world(game);
    return tw_has(world, player, tw_player) ? tw_get(world, player, tw_player) : NULL;
}

void players_begin(call *self, session_host *item)
{
    (void)item;
    player_page wanted = { .limit = MAX_PAGE,
                           .is_filtered = json_object_get(self->arguments, "connected") };
    if (!call_count(self, "cursor", 0, TW_MAX_ENTITIES, &wanted.index) ||
        !call_count(self, "limit", 1, MAX_PAGE, &wanted.limit) ||
        !call_flag(self, "connected", &wanted.connected))
        return;
    player_page *page = call_state(self, sizeof *page + wanted.limit * sizeof *page->rows);
    if (page)
        *page = wanted;
}

/* True when the page is complete. */
static bool scan_slice(player_page *page, tw_world *world)
{
    uint32_t player_number = ecs_number(world, &tw_player_component);
    for (uint32_t end = page->index + CALL_SLICE; page->index < end; page->index++) {
        if (page->index >= ecs_index_bound(world))
            return true;
        tw_entity entity = ecs_entity_at(world, page->index);
        const tw_player *who = entity ? ecs_get(world, entity, player_number) : NULL;
        if (!who || (page->is_filtered && page->connected == tw_has(world, entity, tw_away)))
            continue;
        page->has_more = page->count == page->limit;
        if (page->has_more)
            return true;
        player_row *row = &page->rows[page->count++];
        row->seat.entity = entity;
        memcpy(row->name, who->name, sizeof row->name);
        memcpy(row->id, who->id, sizeof row->id);
    }
    return false;
}

static int compare_with_row(const void *entity, const void *row)
{
    return (int)ecs_index(*(const tw_entity *)entity) -
           (int)ecs_index(((const player_row *)row)->seat.entity);
}

bool players_scan(call *self, session_host *item)
{
    player_page *page = self->state;
    session *game = host_session(item);
    if (!scan_slice(page, session_world(game)))
        return false;
    session_player seat;
    for (uint32_t i = 0; session_player_at(game, i, &seat); i++) {
        player_row *row =
            bsearch(&seat.entity, page->rows, page->count, sizeof *row, compare_with_row);
        if (row && row->seat.entity == seat.entity) {
            row->seat = seat;
            row->seated = true;
        }
    }
    return true;
}

static json_t *row_to_json(const player_row *row)
{
    const subscriber_stats *link = &row->seat.link;
    return json_pack("{so so so sb sb si sf si sI sI}", "entity", entity_to_json(row->seat.entity),
                     "id", text_to_json(row->id, sizeof row->id), "name",
                     text_to_json(row->name, sizeof row->name), "connected", row->seat.connected,
                     "seated", row->seated, "round_trip_ms", link->round_trip_ms, "loss_percent",
                     link->loss * 100, "budget_bytes_per_second", link->bytes_per_second,
                     "bytes_sent", (json_int_t)link->bytes_sent, "late_inputs",
                     (json_int_t)row->seat.late_inputs);
}

void players_render(call *self)
{
    const player_page *page = self->state;
    json_t *players = json_array();
    for (uint32_t i = 0; i < page->count; i++)
        json_array_append_new(players, row_to_json(&page->rows[i]));
    self->answer = json_pack("{so so}", "players", players, "next",
                             page->has_more ? json_integer(page->index) : json_null());
}

/* By id, and failing that by entity. Never by name, which anyone may take. */
static tw_entity find_seated(session *game, const char *wanted)
{
    tw_entity entity, by_entity = 0;
    bool is_number = entity_parse(wanted, &entity);
    session_player seat;
    for (uint32_t i = 0; *wanted && session_player_at(game, i, &seat); i++) {
        const tw_player *who = identity_of(game, seat.entity);
        if (who && strncmp(who->id, wanted, sizeof who->id) == 0)
            return seat.entity;
        if (who && is_number && seat.entity == entity)
            by_entity = entity;
    }
    return by_entity;
}

bool players_kick(call *self, session_host *item)
{
    const char *wanted = NULL, *reason = NULL;
    if (!call_text(self, "player", &wanted) || !call_text(self, "reason", &reason))
        return true;
    if (!wanted)
        return call_refuse(self, HTTP_BAD_REQUEST, "'player' is missing");
    tw_entity player = find_seated(host_session(item), wanted);
    if (!player)
        return call_refuse(self, HTTP_NOT_FOUND, "no seated player has the id or entity '%.130s'",
                           wanted);
    tw_kick(session_world(host_session(item)), player, reason);
    return true;
}

bool event_post(call *self, session_host *item)
{
    const char *name = "";
    if (!call_text(self, "name", &name))
        return true;
    const tw_component *const *kind = session_game(host_session(item))->client_events;
    while (kind && *kind && strcmp((*kind)->name, name) != 0)
        kind++;
    if (!kind || !*kind)
        return call_refuse(self, HTTP_BAD_REQUEST, "the game takes no event '%.64s'", name);

    json_t *given = json_object_get(self->arguments, "value");
    void *value = call_state(self, (size_t)(*kind)->size + 1);
    if (!value || (given && !values_from_json(self, *kind, value, given)))
        return true;
    return session_raise_event(host_session(item), *kind, value) || call_out_of_memory(self);
}
