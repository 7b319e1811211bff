/* The map route: the positions of the entities in a box. If there are more than the limit, it gives
 * a count for each cell of a grid instead, so the response does not grow with the world. */
#include "common/base/random.h"
#include "protocol/schema/description.h"
#include "protocol/schema/scalar.h"
#include "server/admin/labels.h"
#include "server/admin/routes.h"
#include "server/ecs/host.h"

#include <assert.h>
#include <float.h>
#include <math.h>

enum { DEFAULT_POINTS = 5000, MAX_POINTS = 20000, DEFAULT_CELLS = 128, MAX_CELLS = 256 };
enum { MAX_KINDS = 255 };

typedef struct box {
    double min[2], max[2];
} box;

static const box empty_box = { { DBL_MAX, DBL_MAX }, { -DBL_MAX, -DBL_MAX } };

typedef struct point {
    tw_entity entity;
    double position[2];
    uint8_t kind; /* an index into `kinds`, or MAX_KINDS if that is full */
    bool seen, is_player;
} point;

typedef struct map_state {
    uint32_t axes[2], limit, cells;
    tw_entity player;
    bool has_box;     /* if the request has none, a first pass over the world chooses it */
    box area, bounds; /* the box to report on, and the box around all entities */

    uint32_t index, count; /* the next entity index to scan, and the entities found in `area` */
    uint32_t total, seen;  /* in the whole world: those with a position, and the player's view */
    uint32_t point_count, kind_count;
    uint64_t kinds[MAX_KINDS]; /* a hash of each set of components */
    uint32_t *density;         /* cells * cells counts, allocated after `points` */
    point points[];
} map_state;

/* Reading the request. */

static bool read_box(api_call *self, map_state *map)
{
    static const char *const keys[] = { "min_x", "min_y", "max_x", "max_y" };
    box *area = &map->area;
    double *sides[] = { &area->min[0], &area->min[1], &area->max[0], &area->max[1] };
    size_t side_count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        side_count += json_object_get(self->arguments, keys[i]) != NULL;
        if (!argument_number(self, keys[i], -FLT_MAX, FLT_MAX, sides[i]))
            return false;
    }
    map->has_box = side_count;
    return !side_count ||
           (side_count == COUNT_OF(keys) && area->min[0] < area->max[0] &&
            area->min[1] < area->max[1]) ||
           api_refuse(self, HTTP_BAD_REQUEST,
                      "a box needs min_x below max_x, and min_y below max_y");
}

static bool read_axes(api_call *self, map_state *map)
{
    const char *axes = "xy";
    argument_text(self, "axes", &axes);
    if (strlen(axes) != 2 || strspn(axes, "xyz") != 2 || axes[0] == axes[1])
        return api_refuse(self, HTTP_BAD_REQUEST, "'axes' must be two of x, y and z, such as xz");
    for (int i = 0; i < 2; i++)
        map->axes[i] = (uint32_t)(axes[i] - 'x');
    return true;
}

void map_begin(api_call *self)
{
    map_state query = { .limit = DEFAULT_POINTS, .cells = DEFAULT_CELLS, .bounds = empty_box };
    if (!read_box(self, &query) || !read_axes(self, &query) ||
        !argument_count(self, "limit", 0, MAX_POINTS, &query.limit) ||
        !argument_count(self, "cells", 1, MAX_CELLS, &query.cells) ||
        !argument_entity(self, "player", &query.player))
        return;
    map_state *map = api_state(self, sizeof *map + query.limit * sizeof(point) +
                                         (size_t)query.cells * query.cells * sizeof(uint32_t));
    if (!map)
        return;
    *map = query;
    map->density = (uint32_t *)(map->points + map->limit);
    self->answer = json_pack("{s[] s[]}", "kinds", "kind_names");
}

/* Scanning the world. */

static bool has_axis(const tw_component *position, uint32_t axis)
{
    return axis < position->field_count && scalar_is_real(description_field(position, axis).type);
}

static uint8_t kind_of(api_call *self, session *game, tw_entity entity)
{
    map_state *map = self->state;
    const tw_world *world = session_world(game);
    uint32_t numbers[TW_MAX_COMPONENTS], kind = 0;
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash += random_mix(numbers[i] + 1);
    while (kind < map->kind_count && map->kinds[kind] != hash)
        kind++;
    if (kind == map->kind_count && kind < MAX_KINDS) {
        json_t *names = json_array();
        for (uint32_t i = 0; i < count; i++)
            json_array_append_new(names, json_string(ecs_component_at(world, numbers[i])->name));
        json_array_append_new(json_object_get(self->answer, "kinds"), names);
        json_array_append_new(json_object_get(self->answer, "kind_names"),
                              json_string(label_kind(game, entity)));
        map->kinds[map->kind_count++] = hash;
    }
    return (uint8_t)kind;
}

static void keep_only_players(map_state *map)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->point_count; i++)
        if (map->points[i].is_player)
            map->points[kept++] = map->points[i];
    map->point_count = kept;
}

/* Returns false if the position is outside the box. */
static bool count_in_cell(map_state *map, const double position[2])
{
    uint32_t cell[2];
    for (int i = 0; i < 2; i++) {
        double fraction = (position[i] - map->area.min[i]) / (map->area.max[i] - map->area.min[i]);
        if (!(fraction >= 0 && fraction <= 1))
            return false;
        cell[i] = (uint32_t)(fraction * map->cells) - (fraction == 1);
    }
    assert(cell[0] < map->cells && cell[1] < map->cells);
    map->density[cell[1] * map->cells + cell[0]]++;
    if (map->count++ == map->limit)
        keep_only_players(map);
    return true;
}

static void extend_box(box *bounds, const double position[2])
{
    for (int i = 0; i < 2; i++) {
        bounds->min[i] = position[i] < bounds->min[i] ? position[i] : bounds->min[i];
        bounds->max[i] = position[i] > bounds->max[i] ? position[i] : bounds->max[i];
    }
}

static void scan_slice(api_call *self, session *game, const tw_component *position)
{
    map_state *map = self->state;
    const tw_world *world = session_world(game);
    uint32_t number = ecs_number(world, position);
    uint32_t player_number = ecs_number(world, &tw_player_component);
    tw_field x = description_field(position, map->axes[0]);
    tw_field y = description_field(position, map->axes[1]);

    for (uint32_t end = map->index + API_SLICE_INDICES; map->index < end; map->index++) {
        if (map->index >= ecs_index_bound(world))
            return;
        tw_entity entity = ecs_entity_at(world, map->index);
        bool seen =
            entity && map->has_box && map->player && session_is_visible(game, map->player, entity);
        map->seen += seen;
        const char *value = entity ? ecs_get(world, entity, number) : NULL;
        if (!value)
            continue;
        point found = { entity, .seen = seen,
                        .position = { scalar_load_real(value + x.offset, x.type),
                                      scalar_load_real(value + y.offset, y.type) } };
        if (!(fabs(found.position[0]) <= FLT_MAX && fabs(found.position[1]) <= FLT_MAX))
            continue;
        extend_box(&map->bounds, found.position);
        map->total += map->has_box;
        if (!map->has_box || !count_in_cell(map, found.position))
            continue;
        found.is_player = ecs_get(world, entity, player_number);
        if ((map->count > map->limit && !found.is_player) || map->point_count == map->limit)
            continue;
        assert(map->point_count < map->limit);
        found.kind = kind_of(self, game, entity);
        map->points[map->point_count++] = found;
    }
}

/* Adds a margin, because entities move between the two passes, and a single point has no size. */
static box box_around(box bounds)
{
    if (bounds.min[0] > bounds.max[0])
        bounds = (box){ { 0, 0 }, { 0, 0 } };
    for (int i = 0; i < 2; i++) {
        double margin = 1 + (bounds.max[i] - bounds.min[i]) / 50 + fabs(bounds.max[i]) * 1e-6;
        bounds.min[i] -= margin;
        bounds.max[i] += margin;
    }
    return bounds;
}

static json_t *view_to_json(const map_state *map, session *game)
{
    session_player player;
    for (uint32_t i = 0; map->player && session_player_at(game, i, &player); i++)
        if (player.entity == map->player && player.connected)
            return json_pack("{so? so? so? si}", "x", json_real(player.link.centre[map->axes[0]]),
                             "y", json_real(player.link.centre[map->axes[1]]), "radius",
                             json_real(player.link.radius), "seen", map->seen);
    return json_null();
}

static json_t *labels_to_json(const map_state *map, tw_world *world)
{
    json_t *labels = json_object();
    for (const point *entry = map->points; entry < map->points + map->point_count; entry++) {
        label own =
            ecs_alive(world, entry->entity) ? label_own(world, entry->entity) : (label){ "" };
        if (*own.text)
            json_object_set_new(labels, entity_digits(entry->entity).text,
                                text_to_json(own.text, sizeof own.text));
    }
    return labels;
}

bool map_scan(api_call *self, session *game)
{
    map_state *map = self->state;
    const tw_component *position = session_game(game)->position;
    if (!position)
        return api_refuse(self, HTTP_CONFLICT, "the game names no position, so it has no map");
    if (!has_axis(position, map->axes[0]) || !has_axis(position, map->axes[1]))
        return api_refuse(self, HTTP_BAD_REQUEST, "the game's positions have no z");

    scan_slice(self, game, position);
    if (map->index < ecs_index_bound(session_world(game)))
        return false;
    if (!map->has_box) {
        map->area = box_around(map->bounds);
        map->has_box = true;
        map->index = 0;
        return false;
    }
    json_object_update_new(
        self->answer,
        json_pack("{sI si si so so}", "tick", (json_int_t)tw_world_tick(session_world(game)),
                  "dimensions", 2 + has_axis(position, 2), "total", map->total, "labels",
                  labels_to_json(map, session_world(game)), "view", view_to_json(map, game)));
    return true;
}

/* Writing the response. */

static json_t *box_to_json(const box *area)
{
    if (area->min[0] > area->max[0])
        return json_null();
    return json_pack("{sf sf sf sf}", "min_x", area->min[0], "min_y", area->min[1], "max_x",
                     area->max[0], "max_y", area->max[1]);
}

void map_render(api_call *self)
{
    const map_state *map = self->state;
    json_t *ids = json_array(), *xs = json_array(), *ys = json_array(), *kinds = json_array();
    json_t *seen = map->player ? json_array() : NULL;
    json_t *density = map->count > map->limit ? json_array() : NULL;
    for (const point *entry = map->points; entry < map->points + map->point_count; entry++) {
        json_array_append_new(ids, entity_to_json(entry->entity));
        json_array_append_new(xs, json_real(entry->position[0]));
        json_array_append_new(ys, json_real(entry->position[1]));
        json_array_append_new(kinds, json_integer(entry->kind == MAX_KINDS ? -1 : entry->kind));
        json_array_append_new(seen, json_boolean(entry->seen));
    }
    for (uint32_t i = 0; density && i < map->cells * map->cells; i++)
        json_array_append_new(density, json_integer(map->density[i]));
    json_object_update_new(
        self->answer, json_pack("{so so si s{so so so so so?} si so?}", "bounds",
                                box_to_json(&map->bounds), "box", box_to_json(&map->area), "count",
                                map->count, "entities", "id", ids, "x", xs, "y", ys, "kind", kinds,
                                "seen", seen, "cells", map->cells, "density", density));
}
