/* Arena's rules as its players see them: two clients play in a real session. The tests arrange
 * the server's world, and read the outcome from a client's mirror. */
#include "examples/arena/arena.h"
#include "server/session/session.h"
#include "tools/bench/replication/linked_client.h"

#include <criterion/criterion.h>
#include <math.h>

extern const tw_game tw_game_description;

enum { ANN, BOB, PLAYERS, TICK_US = 1000000 / TICK_RATE };

static session *game;
static tw_world *world;
static linked_client clients[PLAYERS];
static tw_entity ann, bob;
static tw_client *client; /* Ann's */
static message_batch inbox, outbox;
static uint32_t teleports;

static void fail_on_warning(void *context, session_log_level level, const char *line)
{
    (void)context;
    cr_assert_neq(level, SESSION_WARNING, "%s", line);
}

static void run_tick(void)
{
    uint64_t now_us = tw_world_tick(world) * TICK_US;
    message_batch_clear(&inbox);
    message_batch_clear(&outbox);
    for (int i = 0; i < PLAYERS; i++)
        linked_client_fill_inbox(&clients[i], now_us, &inbox);
    error problem;
    cr_assert(session_tick(game, now_us, &inbox, &outbox, &problem), "%s", problem.text);

    message sent;
    for (size_t cursor = 0; message_batch_next(&outbox, &cursor, &sent);)
        linked_client_send_down(&clients[sent.connection - 1], sent, now_us);
    for (int i = 0; i < PLAYERS; i++)
        linked_client_poll(&clients[i], now_us);
    for (const tw_change *change; (change = tw_client_next_change(client));)
        teleports += change->kind == TW_TELEPORTED;
}

static void run(double seconds)
{
    for (long tick = lround(seconds * TICK_RATE); tick > 0; tick--)
        run_tick();
}

static void open_arena(const char *const *settings)
{
    static const tw_component *const shared[] = { ARENA_SHARED_COMPONENTS, NULL };
    error problem;
    game = session_create(
        &(session_config){ .game = &tw_game_description, settings, .log = fail_on_warning },
        &problem);
    cr_assert(game, "%s", problem.text);
    world = session_world(game);
    for (uint32_t i = 0; i < PLAYERS; i++)
        linked_client_open(&clients[i], i + 1, &(tw_client_options){ .components = shared },
                           &(link_conditions){ 0 }, i);
    client = clients[ANN].client;
    run(0.2);
    cr_assert_eq(client_state(client), TW_CONNECTED, "%s", tw_client_error(client));
    ann = tw_client_get_status(client)->player;
    bob = tw_client_get_status(clients[BOB].client)->player;
    tw_set(world, ann, Position, 100, 100);
    tw_set(world, bob, Position, 100, 130);
    run_tick();
}

static void open_empty_arena(void)
{
    open_arena((const char *const[]){ "enemies=0", "coins=0", "magnets=0", NULL });
}

static void close_arena(void)
{
    for (int i = 0; i < PLAYERS; i++) {
        linked_client_free_links(&clients[i]);
        client_free(clients[i].client);
    }
    session_destroy(game);
    message_batch_free(&inbox);
    message_batch_free(&outbox);
}

TestSuite(arena, .init = open_empty_arena, .fini = close_arena);
TestSuite(full_arena, .fini = close_arena);

static void play(Controls controls, double seconds)
{
    cr_assert(tw_client_send_input(client, &Controls_component, &controls));
    run(seconds);
}

static uint32_t count_visible(const tw_component *component)
{
    tw_column column;
    cr_assert(tw_client_column(client, component, &column));
    return column.count;
}

static Position position_of(tw_entity entity)
{
    const Position *position = tw_client_get(client, entity, Position);
    cr_assert(position);
    return *position;
}

/* Lets the game spawn the enemy, and moves it. */
static void spawn_enemy_at(Position position)
{
    tw_singleton_mut(world, Stock)->enemies = 1;
    run_tick();
    tw_singleton_mut(world, Stock)->enemies = 0;
    tw_set(world, tw_single(world, Enemy), Position, position.x, position.y);
}

Test(arena, diagonal_movement_is_no_faster)
{
    play((Controls){ .move_x = 1, .move_y = -1 }, 0.5);
    Position start = position_of(ann);
    run(1);
    cr_assert_float_eq(position_of(ann).x - start.x, 10 / sqrt(2), 0.03);
    cr_assert_float_eq(position_of(ann).y - start.y, -10 / sqrt(2), 0.03);
}

Test(arena, a_player_stops_at_the_wall_and_loses_sight_of_the_others)
{
    cr_assert_eq(count_visible(&Player_component), 2);
    play((Controls){ .move_x = 1 }, 11);
    cr_assert_float_eq(position_of(ann).x, ARENA_SIDE, 0.011);
    cr_assert_eq(count_visible(&Player_component), 1);
}

Test(arena, each_of_a_players_bullets_has_the_key_that_their_client_can_work_out)
{
    play((Controls){ .fire = true }, 1);
    uint64_t keys = 0;
    tw_column all;
    cr_assert(tw_client_column(client, &tw_spawn_key_component, &all));
    for (const tw_spawn_key *each = all.values; all.count--; each++)
        keys |= (uint64_t)(each->player == ann) << each->key;
    uint32_t count = tw_client_get(client, ann, Shots)->count;
    cr_assert(count >= SHOTS_PER_SECOND - 1 && keys == (2U << count) - 2);
}

Test(arena, bullets_that_miss_fly_for_two_seconds)
{
    play((Controls){ .fire = true }, 3);
    cr_assert_eq(tw_count(world, Bullet), 20);
    cr_assert_geq(count_visible(&Bullet_component), 19);
    play((Controls){ 0 }, 2.2);
    cr_assert_eq(count_visible(&Bullet_component), 0);
    cr_assert_eq(tw_client_get(client, ann, Health)->points, FULL_HEALTH);
}

Test(arena, a_player_who_is_shot_dies_and_respawns_elsewhere)
{
    tw_get_mut(world, ann, tw_view)->radius = INFINITY;
    play((Controls){ .aim = atan2f(1, 0), .fire = true }, 1.1);
    uint8_t points = tw_client_get(client, bob, Health)->points;
    cr_assert(points > 0 && points < FULL_HEALTH, "%d", points);

    play((Controls){ 0 }, 1);
    cr_assert(tw_client_get(client, bob, Dead) && !tw_client_get(client, bob, Health));
    cr_assert_eq(tw_client_get(client, ann, Player)->kills, 1);
    cr_assert_eq(teleports, 0);

    run(1.5);
    cr_assert_null(tw_client_get(client, bob, Dead));
    cr_assert_eq(tw_client_get(client, bob, Health)->points, FULL_HEALTH);
    cr_assert_gt(hypotf(position_of(bob).x - 100, position_of(bob).y - 130), 1);
    cr_assert_eq(teleports, 1);
}

Test(arena, the_dead_neither_move_nor_fire_nor_collect)
{
    play((Controls){ .move_x = 1, .fire = true }, 0.5);
    tw_set(world, ann, Health, 0);
    run_tick();
    Position death_position = position_of(ann);
    uint32_t bullets = tw_count(world, Bullet);
    spawn_pickup(world, &Coin_component, death_position);
    run(1);
    cr_assert_float_eq(position_of(ann).x, death_position.x, 0.02);
    cr_assert(tw_count(world, Bullet) == bullets && count_visible(&Coin_component) == 1);
}

Test(arena, an_enemy_shoots_at_a_player_in_sight)
{
    spawn_enemy_at((Position){ 110, 100 });
    run(1.2);
    cr_assert_lt(tw_client_get(client, ann, Health)->points, FULL_HEALTH);
}

Test(arena, a_dead_enemy_leaves_a_coin)
{
    spawn_enemy_at((Position){ 110, 100 });
    play((Controls){ .fire = true }, 1);
    cr_assert(count_visible(&Enemy_component) == 0 && count_visible(&Coin_component) == 1);
    cr_assert_eq(tw_client_get(client, ann, Player)->kills, 1);
}

Test(arena, a_coin_between_two_players_goes_to_the_nearer)
{
    tw_set(world, bob, Position, 101, 100);
    spawn_pickup(world, &Coin_component, (Position){ 100.7F, 100 });
    run(0.2);
    cr_assert_eq(count_visible(&Coin_component), 0);
    cr_assert_eq(tw_client_get(client, ann, Player)->coins, 0);
    cr_assert_eq(tw_client_get(client, bob, Player)->coins, 1);
}

Test(arena, a_magnet_pulls_whatever_is_collectable_until_it_wears_off)
{
    spawn_pickup(world, &Coin_component, (Position){ 110, 100 });
    spawn_pickup(world, &Coin_component, (Position){ 120, 100 });
    spawn_pickup(world, &Magnet_component, (Position){ 90, 100 });
    run(1);
    cr_assert_eq(count_visible(&Coin_component), 2);

    spawn_pickup(world, &Magnet_component, (Position){ 100, 100 });
    run(1);
    cr_assert(tw_client_get(client, ann, Magnetic));
    cr_assert_eq(tw_client_get(client, ann, Player)->coins, 1);
    cr_assert(count_visible(&Coin_component) == 1 && count_visible(&Magnet_component) == 0);

    run(10);
    cr_assert_null(tw_client_get(client, ann, Magnetic));
}

Test(arena, there_are_never_more_than_2000_bullets)
{
    for (int i = 0; i < 700; i++)
        tw_spawn(world, TW_WITH(Position, 1, 1), TW_WITH(Heading, 0),
                 TW_WITH(Gun, .trigger = true));
    run(0.2);
    cr_assert_eq(tw_count(world, Bullet), 2000);
}

Test(full_arena, it_stays_stocked_while_players_fight)
{
    open_arena(NULL);
    play((Controls){ .move_x = 0.5F, .fire = true }, 5);
    cr_assert(tw_count(world, Enemy) == 150 && tw_count(world, Magnet) == 10);
    cr_assert_geq(tw_count(world, Coin), 200);
    cr_assert(count_visible(&Enemy_component) > 10 && count_visible(&Enemy_component) < 100);
}
