#include "fuzz_game.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tickwire/services.h>
#include <tickwire/synced.h>

enum { MAX_NPCS = 4, CYCLE_TICKS = 12 };

typedef struct Npc {
    bool bowing;
    int8_t mood;
    uint16_t laps;
    int32_t score;
    int64_t debt;
    uint64_t fans;
    float height, heading, spin;
    double weight, speed;
    tw_quat pose, exact_pose;
    tw_entity partner;
    char title[12];
    uint8_t balls[3];
    Spot marks[2];
    uint32_t wage, secret;
} Npc;

/* Too large for one packet, so it is sent in fragments. */
typedef struct Poster {
    uint64_t rows[80];
} Poster;

/* The saves, schemas and requests in the corpus refer to components and fields by name, so those
 * names must not change. */
#define COMPONENT_NAMED(name, Struct, fields) \
    TW_DESCRIBE_(name, fields, sizeof(fields) / sizeof(tw_field), sizeof(Struct), alignof(Struct))

static const tw_field spot_fields[] = {
    { TW_FIELD(Spot, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, y), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, z), .precision = 0.1, .min = -50, .max = 50 },
};
const tw_component Spot_component = { TW_COMPONENT(Spot, spot_fields), .sync = TW_SYNC_ALL,
                                      .predicted = true, .rewound = true };

static const tw_field npc_fields[] = {
    { TW_FIELD(Npc, bowing) },
    { TW_FIELD(Npc, mood), .min = -5, .max = 5 },
    { TW_FIELD(Npc, laps) },
    { TW_FIELD(Npc, score), .was = "points" },
    { TW_FIELD(Npc, debt) },
    { TW_FIELD(Npc, fans) },
    { TW_FIELD(Npc, height) },
    { TW_FIELD(Npc, heading), .as = TW_ANGLE, .precision = 0.01 },
    { TW_FIELD(Npc, spin), .as = TW_ANGLE, .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Npc, weight) },
    { TW_FIELD(Npc, speed), .precision = 0.001, .motion = TW_LINEAR, .min = 0, .max = 100 },
    { TW_FIELD(Npc, pose), .precision = 0.001 },
    { TW_FIELD(Npc, exact_pose) },
    { TW_FIELD(Npc, partner), .as = TW_ENTITY },
    { TW_FIELD(Npc, title) },
    { TW_FIELD(Npc, balls) },
    { TW_FIELD_OF(Npc, marks, Spot) },
    { TW_FIELD(Npc, wage), .sync = TW_SYNC_OWNER },
    { TW_FIELD(Npc, secret), .sync = TW_SYNC_NONE },
};
const tw_component Npc_component = { COMPONENT_NAMED("Act", Npc, npc_fields), .sync = TW_SYNC_ALL,
                                     .rewound = true };

static const tw_field input_fields[] = {
    { TW_FIELD(Input, x), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Input, y), .min = -1, .max = 1 },
    { TW_FIELD(Input, gaze) },
    { TW_FIELD(Input, trick), .min = -3, .max = 9 },
    { TW_FIELD(Input, whip) },
    { TW_FIELD(Input, lean), .precision = 0.01 },
};
const tw_component Input_component = { COMPONENT_NAMED("Reins", Input, input_fields),
                                       .transient = true };

static const tw_field shout_fields[] = {
    { TW_FIELD(Shout, words) },
    { TW_FIELD(Shout, mood), .min = -5, .max = 5 },
    { TW_FIELD(Shout, volume), .min = 0, .max = 1 },
    { TW_FIELD(Shout, at), .as = TW_ENTITY },
    { TW_FIELD_OF(Shout, from, Spot) },
    { TW_FIELD(Shout, twice) },
};
const tw_component Shout_component = { TW_COMPONENT(Shout, shout_fields) };

static const tw_field leg_fields[] = {
    { TW_FIELD_OF(Leg, end, Spot) },
    { TW_FIELD(Leg, tolls), .min = 1, .max = 9, TW_COUNTED_BY(Leg, toll_count) },
};
static const tw_component Leg_component = { TW_COMPONENT(Leg, leg_fields) };
static const tw_field route_fields[] = {
    { TW_FIELD_OF(Route, legs, Leg), TW_COUNTED_BY(Route, leg_count) },
    { TW_FIELD(Route, stops) },
    { TW_FIELD(Route, fare), .was = "price" },
    { TW_FIELD(Route, name) },
};
const tw_component Route_component = { TW_COMPONENT(Route, route_fields), .sync = TW_SYNC_ALL,
                                       .predicted = true };

static const tw_field old_leg_fields[] = { { TW_FIELD(OldLeg, tolls) } };
static const tw_component OldLeg_component = { TW_COMPONENT(OldLeg, old_leg_fields) };
static const tw_field old_route_fields[] = {
    { TW_FIELD_OF(OldRoute, legs, OldLeg), TW_COUNTED_BY(OldRoute, leg_count) },
    { TW_FIELD(OldRoute, stops), TW_COUNTED_BY(OldRoute, stop_count) },
    { TW_FIELD(OldRoute, price), .was = "fare" },
    { TW_FIELD(OldRoute, name) },
};
const tw_component OldRoute_component = { COMPONENT_NAMED("Route", OldRoute, old_route_fields) };

static const tw_field poster_fields[] = { { TW_FIELD(Poster, rows) } };
static const tw_component Poster_component = { TW_COMPONENT(Poster, poster_fields),
                                               .sync = TW_SYNC_ALL };
static const tw_component Lit_component = { TW_TAG(Lit), .sync = TW_SYNC_ALL,
                                            .storage = TW_SPARSE };
static const tw_component Drum_component = { TW_TAG(Drum), .after_state = true };
static const tw_relation Follows = { TW_RELATION(Follows), .fragmenting = true };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void move_players(tw_chunk *chunk)
{
    const Input *input = tw_read(chunk, Input);
    Spot *position = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        require(fabsf(input[i].x) <= 1 && fabsf(input[i].y) <= 1 && isfinite(input[i].gaze));
        require(input[i].trick >= -3 && input[i].trick <= 9 && fabsf(input[i].lean.w) <= 1.01F);
        fuzz_game_walk(&position[i], &input[i], chunk->dt);
        tw_hit hit;
        if (input[i].whip && tw_rewind_search(chunk->world, chunk->entities[i], &hit, 1,
                                              .shape = TW_RADIUS, .radius = 20))
            tw_rewind_get(chunk->world, chunk->entities[i], hit.entity, &Npc_component,
                          &(Npc){ 0 });
    }
}

/* Uses no signed arithmetic, since a save or an edit may have stored any value. */
static void animate(tw_chunk *chunk)
{
    Npc *npc = tw_write(chunk, Npc);
    Spot *position = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x += 0.25F;
        npc[i].spin += 0.1F;
        if (++npc[i].laps % 4)
            continue;
        npc[i].bowing = npc[i].laps % 8;
        npc[i].score = (int32_t)tw_random_below(chunk->world, 1000) - 500;
        npc[i].height += 0.5F;
        npc[i].heading += 2;
        npc[i].pose = (tw_quat){ .x = sinf((float)npc[i].laps), .w = cosf((float)npc[i].laps) };
        npc[i].title[0] = (char)('a' + npc[i].laps % 26);
        npc[i].balls[i % 3]++;
        npc[i].wage++;
    }
}

static tw_entity spawn_npc(tw_world *world, tw_entity partner)
{
    return tw_spawn(world, TW_WITH(Spot, .y = (float)tw_random_between(world, -8, 8)),
                    TW_WITH(Npc, .debt = INT64_MIN, .fans = UINT64_MAX, .weight = 70.5, .speed = 3,
                            .pose.w = 1, .exact_pose.w = 1, .partner = partner,
                            .title = "acrobat"));
}

static void set_route(tw_world *world, tw_entity entity, int leg_count)
{
    Leg leg = { .end.x = 2, .tolls = { 3, 4 }, .toll_count = (int8_t)(leg_count % 3) };
    Route route = { leg_count, { leg, leg, leg }, { 1, 0, 2, 3 }, 500, "east" };
    tw_component_set(world, entity, &Route_component, &route);
    tw_event_send_seen(world, entity, &Route_component, &route);
}

static void run_cycle(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    tw_entity leader = tw_entity_find(world, "star"), extra = tw_entity_find(world, "extra");
    uint64_t phase = tw_world_tick(world) % CYCLE_TICKS;
    if (phase == 1 && !extra)
        tw_entity_set_name(world, spawn_npc(world, leader), "extra");
    else if (phase == 2 || phase == 9)
        set_route(world, leader, phase == 2 ? 3 : 1);
    else if (phase == 3)
        tw_add(world, extra, Lit);
    else if (phase == 4)
        tw_set_parent(world, extra, leader);
    else if (phase == 5)
        tw_send_seen(world, leader, Shout, .words = "hop", .at = leader);
    else if (phase == 6)
        tw_remove(world, extra, Lit);
    else if (phase == 7 && tw_set(world, leader, Spot, .z = 1))
        tw_teleport(world, leader);
    else if (phase == 8)
        tw_event_send_all(world, &Drum_component, NULL);
    else if (phase == 10)
        tw_despawn(world, extra);
}

static void setup(tw_world *world)
{
    uint32_t rate = (uint32_t)tw_setting_number(world, "rate", 1, 240);
    tw_session_configure(
        world, &(tw_session_options){ .tick_rate = rate, .view_radius = 12, .grace_seconds = 1 });
    tw_system_add(world, move_players, .terms = TW_TERMS(TW_READ(Input), TW_WRITE(Spot)));
    tw_system_add(world, animate, .terms = TW_TERMS(TW_WRITE(Npc), TW_WRITE(Spot)));
    tw_system_add(world, run_cycle);
}

static void start(tw_world *world)
{
    tw_entity leader = spawn_npc(world, 0);
    tw_entity_set_name(world, leader, "star");
    for (int i = (int)tw_setting_number(world, "acts", 1, MAX_NPCS); i > 1; i--)
        tw_pair_add(world, spawn_npc(world, leader), &Follows, leader);
    if (tw_setting_number(world, "poster", 0, 1) == 0)
        return;
    Poster poster;
    for (size_t i = 0; i < sizeof poster.rows / sizeof *poster.rows; i++)
        poster.rows[i] = tw_random(world);
    tw_set_parent(world, tw_entity_spawn(world, TW_PARTS({ &Poster_component, &poster })), leader);
}

static void join(tw_world *world, tw_entity player)
{
    tw_add(world, player, Spot);
    set_route(world, player, 2);
    static const char map[700] = "map";
    tw_entity pet = spawn_npc(world, player);
    tw_set(world, pet, tw_owner, player);
    tw_set(world, pet, tw_spawn_key, player, 0);
    tw_payload_send(world, player, "map", map, sizeof map);
    tw_set_parent(world, tw_timer_start(world, 0.5), player);
}

/* Each may be NULL. */
static void check_ranges(const Route *route, const Shout *shout)
{
    for (int i = 0; route && i < route->leg_count; i++)
        require(i < 3 && route->legs[i].toll_count >= 0 && route->legs[i].toll_count <= 2);
    require(!shout || (memchr(shout->words, 0, sizeof shout->words) && abs(shout->mood) <= 5 &&
                       shout->volume >= 0 && shout->volume <= 1));
}

static void on_event(tw_world *world, const tw_event *received)
{
    const Shout *shout = tw_event_as(received, Shout);
    check_ranges(tw_event_as(received, Route), shout);
    if (!shout)
        return;
    if (!received->request)
        tw_event_send_all(world, &Shout_component, shout);
    else if (shout->twice)
        tw_request_answer(world, received->request, &Shout_component, shout);
    else if (shout->mood)
        tw_request_refuse(world, received->request, shout->words);
}

static void on_message(tw_world *world, const tw_message *received)
{
    (void)world;
    check_ranges(tw_message_as(received, Route), tw_message_as(received, Shout));
}

static void on_timer(tw_world *world, tw_entity timer)
{
    (void)timer;
    if (!tw_entity_find(world, "call"))
        tw_entity_set_name(world, tw_store(world, .collection = "routes", .key = "east"), "call");
}

/* Reads JSON, as a game would from its backend or the store. */
static void on_reply(tw_world *world, const tw_reply *reply)
{
    const char *json = reply->row_count ? reply->rows[0]->value : reply->body;
    Route route = { 0 };
    Shout shout = { 0 };
    Npc npc = { 0 };
    tw_json_read(world, json, &Route_component, &route);
    tw_json_read(world, json, &Shout_component, &shout);
    check_ranges(&route, &shout);
    if (!tw_json_read(world, json, &Npc_component, &npc))
        tw_json_write(world, &Npc_component, &npc);
}

static const tw_component *const components[] = {
    &Spot_component,       &Npc_component,          &Input_component,
    &Poster_component,     &Lit_component,          &Route_component,
    &tw_profile_component, &tw_spawn_key_component, NULL
};
static const tw_component *const events[] = { &Shout_component, &Drum_component, &Route_component,
                                              NULL };
static const tw_relation *const relations[] = { &Follows, NULL };
static const char *const settings[] = { "acts=2", "poster=0", "rate=30", NULL };

TW_GAME(.name = "fuzzed", .components = components, .relations = relations,
        .position = &Spot_component, .input = &Input_component, .server_events = events,
        .client_events = events, .settings = settings, .setup = setup, .start = start, .join = join,
        .event = on_event, .messages = events, .message = on_message, .timer = on_timer,
        .reply = on_reply);
