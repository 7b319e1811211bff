#include "fuzz_game.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ACTS = 4, ACT_TICKS = 12 };

typedef struct Act {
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
} Act;

/* It does not fit a packet. */
typedef struct Poster {
    uint64_t rows[80];
} Poster;

static const tw_field spot[] = {
    { TW_FIELD(Spot, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, y), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, z), .precision = 0.1, .min = -50, .max = 50 },
};
const tw_component Spot_component = { TW_COMPONENT(Spot, spot), .sync = TW_SYNC_ALL,
                                      .predicted = true, .rewound = true };

static const tw_field act[] = {
    { TW_FIELD(Act, bowing) },
    { TW_FIELD(Act, mood), .min = -5, .max = 5 },
    { TW_FIELD(Act, laps) },
    { TW_FIELD(Act, score), .was = "points" },
    { TW_FIELD(Act, debt) },
    { TW_FIELD(Act, fans) },
    { TW_FIELD(Act, height) },
    { TW_FIELD(Act, heading), .as = TW_ANGLE, .precision = 0.01 },
    { TW_FIELD(Act, spin), .as = TW_ANGLE, .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Act, weight) },
    { TW_FIELD(Act, speed), .precision = 0.001, .motion = TW_LINEAR, .min = 0, .max = 100 },
    { TW_FIELD(Act, pose), .precision = 0.001 },
    { TW_FIELD(Act, exact_pose) },
    { TW_FIELD(Act, partner), .as = TW_ENTITY },
    { TW_FIELD(Act, title) },
    { TW_FIELD(Act, balls) },
    { TW_FIELD_OF(Act, marks, Spot) },
    { TW_FIELD(Act, wage), .sync = TW_SYNC_OWNER },
    { TW_FIELD(Act, secret), .sync = TW_SYNC_NONE },
};
const tw_component Act_component = { TW_COMPONENT(Act, act), .sync = TW_SYNC_ALL, .rewound = true };

static const tw_field reins[] = {
    { TW_FIELD(Reins, x), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Reins, y), .min = -1, .max = 1 },
    { TW_FIELD(Reins, gaze) },
    { TW_FIELD(Reins, trick), .min = -3, .max = 9 },
    { TW_FIELD(Reins, whip) },
    { TW_FIELD(Reins, lean), .precision = 0.01 },
};
const tw_component Reins_component = { TW_COMPONENT(Reins, reins), .transient = true };

static const tw_field shout[] = {
    { TW_FIELD(Shout, words) },
    { TW_FIELD(Shout, mood), .min = -5, .max = 5 },
    { TW_FIELD(Shout, volume), .min = 0, .max = 1 },
    { TW_FIELD(Shout, at), .as = TW_ENTITY },
    { TW_FIELD_OF(Shout, from, Spot) },
    { TW_FIELD(Shout, twice) },
};
const tw_component Shout_component = { TW_COMPONENT(Shout, shout) };

static const tw_field poster[] = { { TW_FIELD(Poster, rows) } };
static const tw_component Poster_component = { TW_COMPONENT(Poster, poster), .sync = TW_SYNC_ALL };
static const tw_component Lit_component = { TW_TAG(Lit), .sync = TW_SYNC_ALL,
                                            .storage = TW_SPARSE };
static const tw_component Drum_component = { TW_TAG(Drum) };
static const tw_relation Follows = { TW_RELATION(Follows), .fragmenting = true };

static void insist(bool holds)
{
    if (!holds)
        abort();
}

static void ride(tw_chunk *chunk)
{
    const Reins *held = tw_read(chunk, Reins);
    Spot *place = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        insist(fabsf(held[i].x) <= 1 && fabsf(held[i].y) <= 1 && isfinite(held[i].gaze));
        insist(held[i].trick >= -3 && held[i].trick <= 9 && fabsf(held[i].lean.w) <= 1.01F);
        fuzz_game_walk(&place[i], &held[i], chunk->dt);
        tw_hit hit;
        if (held[i].whip && tw_rewind_search(chunk->world, chunk->entities[i], &hit, 1,
                                             .shape = TW_RADIUS, .radius = 20))
            tw_rewind_get(chunk->world, chunk->entities[i], hit.entity, &Act_component,
                          &(Act){ 0 });
    }
}

/* Unsigned arithmetic alone, since a save or an edit may have put anything there. */
static void perform(tw_chunk *chunk)
{
    Act *each = tw_write(chunk, Act);
    Spot *place = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        place[i].x += 0.25F;
        each[i].spin += 0.1F;
        if (++each[i].laps % 4)
            continue;
        each[i].bowing = each[i].laps % 8;
        each[i].score = (int32_t)tw_random_below(chunk->world, 1000) - 500;
        each[i].height += 0.5F;
        each[i].heading += 2;
        each[i].pose = (tw_quat){ .x = sinf((float)each[i].laps), .w = cosf((float)each[i].laps) };
        each[i].title[0] = (char)('a' + each[i].laps % 26);
        each[i].balls[i % 3]++;
        each[i].wage++;
    }
}

static tw_entity hire(tw_world *world, tw_entity partner)
{
    return tw_spawn(world, TW_WITH(Spot, .y = (float)tw_random_between(world, -8, 8)),
                    TW_WITH(Act, .debt = INT64_MIN, .fans = UINT64_MAX, .weight = 70.5, .speed = 3,
                            .pose.w = 1, .exact_pose.w = 1, .partner = partner,
                            .title = "acrobat"));
}

static void direct(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    tw_entity star = tw_entity_find(world, "star"), extra = tw_entity_find(world, "extra");
    uint64_t beat = tw_world_tick(world) % ACT_TICKS;
    if (beat == 1 && !extra)
        tw_entity_set_name(world, hire(world, star), "extra");
    else if (beat == 3)
        tw_add(world, extra, Lit);
    else if (beat == 4)
        tw_set_parent(world, extra, star);
    else if (beat == 5)
        tw_send_seen(world, star, Shout, .words = "hop", .at = star);
    else if (beat == 6)
        tw_remove(world, extra, Lit);
    else if (beat == 7 && tw_set(world, star, Spot, .z = 1))
        tw_teleport(world, star);
    else if (beat == 8)
        tw_event_send_all(world, &Drum_component, NULL);
    else if (beat == 10)
        tw_despawn(world, extra);
}

static void setup(tw_world *world)
{
    uint32_t rate = (uint32_t)tw_setting_number(world, "rate", 1, 240);
    tw_session_configure(
        world, &(tw_session_options){ .tick_rate = rate, .view_radius = 12, .grace_seconds = 1 });
    tw_system_add(world, ride, .terms = TW_TERMS(TW_READ(Reins), TW_WRITE(Spot)));
    tw_system_add(world, perform, .terms = TW_TERMS(TW_WRITE(Act), TW_WRITE(Spot)));
    tw_system_add(world, direct);
}

static void start(tw_world *world)
{
    tw_entity star = hire(world, 0);
    tw_entity_set_name(world, star, "star");
    for (int i = (int)tw_setting_number(world, "acts", 1, ACTS); i > 1; i--)
        tw_pair_add(world, hire(world, star), &Follows, star);
    if (tw_setting_number(world, "poster", 0, 1) == 0)
        return;
    Poster bill;
    for (size_t i = 0; i < sizeof bill.rows / sizeof *bill.rows; i++)
        bill.rows[i] = tw_random(world);
    tw_set_parent(world, tw_entity_spawn(world, TW_PARTS({ &Poster_component, &bill })), star);
}

static void join(tw_world *world, tw_entity player)
{
    tw_add(world, player, Spot);
    tw_set(world, hire(world, player), tw_owner, player);
}

static void take_event(tw_world *world, const tw_event *received)
{
    const Shout *heard = tw_event_as(received, Shout);
    if (!heard)
        return;
    insist(memchr(heard->words, 0, sizeof heard->words) && abs(heard->mood) <= 5);
    insist(heard->volume >= 0 && heard->volume <= 1);
    tw_event_send_all(world, &Shout_component, heard);
}

static const tw_component *const components[] = { &Spot_component,  &Act_component,
                                                  &Reins_component, &Poster_component,
                                                  &Lit_component,   NULL };
static const tw_component *const events[] = { &Shout_component, &Drum_component, NULL };
static const tw_relation *const relations[] = { &Follows, NULL };
static const char *const settings[] = { "acts=2", "poster=0", "rate=30", NULL };

TW_GAME(.name = "fuzzed", .components = components, .relations = relations,
        .position = &Spot_component, .input = &Reins_component, .server_events = events,
        .client_events = events, .settings = settings, .setup = setup, .start = start, .join = join,
        .event = take_event);
