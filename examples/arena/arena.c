/* Arena, a top-down shooter: steer, shoot the enemies and each other, and collect coins. This file
 * puts the game together; the rules are in movement.c, combat.c, beam.c and pickups.c.
 *
 * An operator can add or remove any component between ticks. So a rule relies only on what its
 * query or search asked for, and checks whatever else it gets for NULL. */
#include "arena.h"

#include <stdio.h>
#include <string.h>

enum { VIEW_RADIUS = 60 };

const tw_component Velocity_component = { TW_OPAQUE(Velocity) };
const tw_component Gun_component = { TW_OPAQUE(Gun) };
const tw_component Shot_component = { TW_OPAQUE(Shot) };
const tw_component Stock_component = { TW_OPAQUE(Stock) };
const tw_component Voice_component = { TW_OPAQUE(Voice) };
const tw_component Collectable_component = { TW_TAG(Collectable) };

Position random_position(tw_world *world)
{
    float x = (float)tw_random_between(world, 0, ARENA_SIDE);
    float y = (float)tw_random_between(world, 0, ARENA_SIDE);
    return (Position){ x, y };
}

tw_entity nearest_player(tw_world *world, Position position, double radius)
{
    tw_hit nearest = { 0 };
    tw_spatial_search(world, &nearest, 1, .shape = TW_NEAREST, .at = { position.x, position.y },
                      .radius = radius, .with = &Player_component, .without = &Dead_component);
    return nearest.entity;
}

static void spawn_enemy(tw_world *world, Position position)
{
    tw_spawn(world, TW_WITH_TAG(Enemy), TW_WITH(Position, position.x, position.y),
             TW_WITH(Velocity, 0), TW_WITH(Heading, 0), TW_WITH(Health, ENEMY_HEALTH),
             TW_WITH(Gun, .reload_ticks = TICK_RATE));
}

static void spawn_missing(tw_world *world, const Stock *wanted)
{
    for (uint32_t count = tw_count(world, Enemy); count < wanted->enemies; count++)
        spawn_enemy(world, random_position(world));
    for (uint32_t count = tw_count(world, Coin); count < wanted->coins; count++)
        spawn_pickup(world, &Coin_component, random_position(world));
    for (uint32_t count = tw_count(world, Magnet); count < wanted->magnets; count++)
        spawn_pickup(world, &Magnet_component, random_position(world));
}

/* Replaces whatever was killed or picked up. */
static void restock(tw_chunk *chunk)
{
    spawn_missing(chunk->world, tw_read(chunk, Stock));
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = TICK_RATE,
                                                       .view_radius = VIEW_RADIUS,
                                                       .cell_size = 8 });
    add_beams(world); /* first, so that a beam leaves from where its player was drawn */
    add_movement(world);
    add_combat(world);
    add_pickups(world);
    tw_system_add(world, restock, .terms = TW_TERMS(TW_READ(Stock)));
}

static void start(tw_world *world)
{
    const Stock stock = {
        .enemies = (uint32_t)tw_setting_number(world, "enemies", 0, 10000),
        .coins = (uint32_t)tw_setting_number(world, "coins", 0, 10000),
        .magnets = (uint32_t)tw_setting_number(world, "magnets", 0, 10000),
    };
    tw_spawn(world, { &Stock_component, &stock });
    spawn_missing(world, &stock);
}

/* The player's own entity is its avatar. The view follows it, and leaving despawns it. */
static void join(tw_world *world, tw_entity player)
{
    Player profile = { 0 };
    const char *name = tw_get(world, player, tw_player)->name;
    snprintf(profile.name, sizeof profile.name, "%s", name[0] ? name : "someone");
    tw_component_set(world, player, &Player_component, &profile);

    Position position = random_position(world);
    tw_set(world, player, Position, position.x, position.y);
    tw_add(world, player, Voice);
    tw_add(world, player, Heading);
    tw_set(world, player, Health, FULL_HEALTH);
    tw_set(world, player, Inventory, .cells = INITIAL_CELLS);
    tw_set(world, player, Gun, .reload_ticks = TICK_RATE / SHOTS_PER_SECOND);
    tw_add(world, player, Shots);
}

/* Chat goes to everyone, so each player's rate is limited. The admin API sends as player zero. */
static void event(tw_world *world, const tw_event *received)
{
    const Say *said = tw_event_as(received, Say);
    if (!said)
        return;
    Chat line = { 0 };
    memcpy(line.text, said->text, sizeof line.text);
    if (received->player) {
        Voice *voice = tw_get_mut(world, received->player, Voice);
        const Player *speaker = tw_get(world, received->player, Player);
        if (!voice || !speaker || tw_world_tick(world) < voice->ready_tick)
            return;
        voice->ready_tick = tw_world_tick(world) + TICK_RATE / 4;
        memcpy(line.name, speaker->name, sizeof line.name);
    }
    tw_event_send_all(world, &Chat_component, &line);
}

TW_GAME(.name = "arena",
        .components = TW_COMPONENTS(ARENA_SHARED_COMPONENTS, &Velocity_component, &Gun_component,
                                    &Shot_component, &Stock_component, &Voice_component,
                                    &Collectable_component),
        .position = &Position_component, .input = &Controls_component,
        .server_events = TW_COMPONENTS(ARENA_SERVER_EVENTS),
        .client_events = TW_COMPONENTS(ARENA_CLIENT_EVENTS),
        .settings = TW_SETTINGS("enemies=150", "coins=200", "magnets=10"), .setup = setup,
        .start = start, .join = join, .event = event);
