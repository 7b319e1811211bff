/* The budget: that it holds, what is sent first, and how it reacts to a bad link. */
#include "tests/replication/replication_game.h"

#include "server/workers/workers.h"

#include <math.h>

TestSuite(budget, .fini = game_close);

static uint32_t count_updates(const test_client *client, tw_entity entity)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < client->changes.count; i++)
        count += client->changes.items[i].entity == entity &&
                 client->changes.items[i].kind == TW_CHANGED;
    return count;
}

Test(budget, it_holds_over_every_second_and_is_mostly_used)
{
    game_open((tw_session_options){ .bytes_per_second = 20000 });
    spawn_noisy(400, NULL);
    test_client *usual = game_connect((rig_client_options){ 0 });
    test_client *limited = game_connect((rig_client_options){ .max_packet_size = 500 });
    rig_run(game_rig, 3 * TICK_RATE);
    view_of(limited)->bytes_per_second = 5000;
    rig_run(game_rig, 2 * TICK_RATE);

    cr_assert_leq(bytes_in_busiest_second(usual), 20000);
    cr_assert_leq(bytes_in_busiest_second(limited), 20000);
    cr_assert_geq(bytes_in_last(usual, TICK_RATE), 17000);
    cr_assert_leq(bytes_in_last(limited, TICK_RATE), 5000);
    cr_assert_geq(bytes_in_last(limited, TICK_RATE), 4250);
}

Test(budget, the_owned_the_important_and_the_near_go_first_and_nothing_starves)
{
    enum { OWNED, IMPORTANT, NEAR, FAR, TRIVIAL, COUNT = 100, TICKS = 600 };
    game_open((tw_session_options){ .bytes_per_second = 3000, .view_radius = 100 });
    test_client *ada = game_join();
    tw_entity all[COUNT];
    spawn_noisy(COUNT, all);
    for (int i = 0; i < COUNT; i++)
        tw_set(world, all[i], Position, i == NEAR ? 1 : 95, 0);
    tw_set(world, all[OWNED], tw_owner, ada->player);
    tw_set(world, all[IMPORTANT], tw_visibility, .importance = 8);
    tw_set(world, all[TRIVIAL], tw_visibility, .importance = 1 / 16.0F);
    rig_run(game_rig, TICKS);

    cr_assert_geq(count_updates(ada, all[OWNED]), TICKS * 9 / 10);
    for (int i = OWNED; i < TRIVIAL; i++)
        cr_assert_gt(count_updates(ada, all[i]), count_updates(ada, all[i + 1]) * 3 / 2, "%d", i);
    for (int i = TRIVIAL; i < COUNT; i++)
        cr_assert_geq(count_updates(ada, all[i]), 1, "%d", i);
}

Test(budget, a_record_larger_than_a_seconds_budget_is_sent_and_charged)
{
    enum { BUDGET = 4000, SECONDS = 10 };
    game_open((tw_session_options){ .bytes_per_second = BUDGET });
    spawn_noisy(50, NULL);
    test_client *ada = game_connect((rig_client_options){ 0 });
    rig_run(game_rig, TICK_RATE);
    tw_entity large = tw_spawn(world, TW_WITH_TAG(BlockA));
    fill_randomly(tw_get_mut(world, large, BlockA), 1);
    rig_run(game_rig, SECONDS * TICK_RATE);
    cr_assert(sees(ada, large));
    cr_assert_leq(bytes_in_last(ada, SECONDS * TICK_RATE), SECONDS * BUDGET);
}

Test(budget, a_join_to_100000_entities_streams_nearest_first_and_holds_nobody_else_up)
{
    enum { COUNT = 100000, BUDGET = 1000000 };
    game_open((tw_session_options){ .bytes_per_second = BUDGET, .view_radius = 1000 });
    test_client *resident = game_join();
    view_of(resident)->x = 1e5;
    tw_entity clock = tw_spawn(world, TW_WITH(Health, 0), TW_WITH(Position, 1e5F, 0));
    for (int i = 0; i < COUNT; i++) {
        float x = (float)tw_random_between(world, -700, 700);
        tw_spawn(world, TW_WITH(Position, x, (float)tw_random_between(world, -700, 700)));
    }

    test_client *joiner = game_connect((rig_client_options){ 0 });
    for (int32_t tick = 0; count_seen(joiner) < COUNT; tick++) {
        cr_assert_lt(tick, 3 * TICK_RATE);
        tw_set(world, clock, Health, tick);
        rig_step(game_rig);
        cr_assert_eq(tw_client_get(resident->mirror, clock, Health)->points, tick);
    }
    cr_assert_leq(bytes_in_busiest_second(joiner), BUDGET);

    float reached = 0; /* by the ticks before */
    float farthest = 0;
    uint32_t out_of_order = 0;
    for (uint32_t i = 1; i < joiner->changes.count; i++) {
        const tw_change *change = &joiner->changes.items[i];
        const Position *at = tw_get(world, change->entity, Position);
        reached = change->tick > change[-1].tick ? farthest : reached;
        farthest = fmaxf(farthest, hypotf(at->x, at->y));
        out_of_order += hypotf(at->x, at->y) < reached - 0.01F;
    }
    cr_assert_gt(reached, 0);
    cr_assert_eq(out_of_order, 0);
}

enum { NARROW_LINK = 30000 }; /* bytes a second */

static bool pass_narrow_link(test_client *self, const message *packet)
{
    static double tokens;
    static uint64_t last_tick;
    (void)self;
    uint64_t tick = tw_world_tick(world);
    tokens =
        fmin(tokens + (double)(tick - last_tick) * NARROW_LINK / TICK_RATE, NARROW_LINK / 10.0);
    last_tick = tick;
    bool fits = (double)packet->size <= tokens;
    tokens -= fits ? (double)packet->size : 0;
    return fits;
}

Test(budget, it_backs_off_on_a_congested_link_and_recovers_afterwards)
{
    game_open((tw_session_options){ 0 });
    spawn_noisy(500, NULL);
    test_client *ada = game_join();
    rig_run(game_rig, TICK_RATE);
    uint64_t demand = bytes_in_last(ada, TICK_RATE);
    cr_assert_gt(demand, 4 * NARROW_LINK);

    ada->filter = pass_narrow_link;
    rig_run(game_rig, 13 * TICK_RATE);
    uint64_t squeezed = bytes_in_last(ada, 10 * TICK_RATE) / 10;
    cr_assert(squeezed > NARROW_LINK * 7 / 10 && squeezed < NARROW_LINK * 14 / 10, "%u",
              (unsigned)squeezed);

    ada->filter = NULL;
    rig_run(game_rig, 14 * TICK_RATE);
    cr_assert_gt(bytes_in_last(ada, TICK_RATE), demand * 9 / 10);
}

Test(budget, loss_that_backing_off_does_not_cure_is_not_taken_for_congestion)
{
    game_open((tw_session_options){ 0 });
    spawn_noisy(300, NULL);
    test_client *clean = game_join();
    test_client *lossy = game_join();
    rig_set_link(lossy->client, RIG_DOWN, &(link_conditions){ .loss = 0.3 });
    rig_run(game_rig, 20 * TICK_RATE);
    cr_assert_gt(bytes_in_last(lossy, 10 * TICK_RATE),
                 bytes_in_last(clean, 10 * TICK_RATE) * 8 / 10);
}

Test(budget, a_few_chance_losses_in_a_thin_stream_are_not_taken_for_congestion)
{
    game_open((tw_session_options){ .bytes_per_second = 100000 });
    spawn_noisy(5, NULL);
    test_client *ada = game_join();
    rig_set_link(ada->client, RIG_DOWN, &(link_conditions){ .loss = 0.05 });
    for (uint32_t second = 0; second < 200; second++) {
        rig_run(game_rig, TICK_RATE);
        cr_assert_eq(tw_player_connection(world, ada->player)->bytes_per_second, 100000);
    }
}

Test(budget, a_stalled_client_is_sent_little_and_dropped_after_ten_seconds)
{
    game_open((tw_session_options){ 0 });
    spawn_noisy(200, NULL);
    test_client *ada = game_join();
    test_client *frozen = game_join();
    rig_set_stalled(frozen->client, true);
    rig_run(game_rig, 10 * TICK_RATE - 2);
    cr_assert(tw_alive(world, frozen->player));
    cr_assert_leq(bytes_in_last(frozen, TICK_RATE), 16 * TICK_RATE, "more than headers");

    rig_run(game_rig, 6);
    cr_assert_not(tw_alive(world, frozen->player));
    rig_set_stalled(frozen->client, false);
    cr_assert_eq(game_run_until_complete(ada), 1);
    cr_assert_eq(rig_state(frozen->client), TW_CLOSED);
    cr_assert_str_eq(tw_client_error(frozen->mirror),
                     "the client acknowledged nothing for 10 seconds");
}

Test(budget, a_client_that_stalls_for_nine_seconds_catches_up)
{
    game_open((tw_session_options){ 0 });
    tw_entity all[50];
    spawn_noisy(COUNT_OF(all), all);
    test_client *ada = game_join();
    rig_set_stalled(ada->client, true);
    rig_run(game_rig, 9 * TICK_RATE);
    tw_despawn(world, all[0]);
    rig_set_stalled(ada->client, false);
    cr_assert_leq(game_run_until_complete(ada), 3);
    cr_assert_not(sees(ada, all[0]));
    cr_assert_eq(tw_client_get(ada->mirror, all[1], Noise)->value,
                 tw_get(world, all[1], Noise)->value);
}

static uint64_t bytes_of_a_second_beside(uint32_t idle_count)
{
    game_open((tw_session_options){ .view_radius = 100 });
    test_client *ada = game_join();
    for (uint32_t i = 0; i < idle_count; i++)
        tw_spawn(world, TW_WITH(Position, (float)i, 0), TW_WITH(Health, 1));
    rig_run(game_rig, TICK_RATE);
    rig_run(game_rig, TICK_RATE);
    uint64_t bytes = bytes_in_last(ada, TICK_RATE);
    game_close();
    return bytes;
}

Test(budget, idle_entities_cost_no_bytes)
{
    cr_assert_eq(bytes_of_a_second_beside(5000), bytes_of_a_second_beside(0));
}

Test(budget, both_ends_count_the_same_bytes_by_component_and_by_client)
{
    game_open((tw_session_options){ 0 });
    spawn_noisy(10, NULL);
    test_client *ada = game_join();
    uint64_t before = rig_bytes_to(ada->client);
    rig_run(game_rig, 99);
    cr_assert_eq(rig_bytes_to(ada->client) - before, bytes_in_last(ada, 99));
    cr_assert_eq(tw_client_get_status(ada->mirror)->bytes_received, bytes_in_last(ada, 1000));
    cr_assert_eq(rig_bytes_of(game_rig, "Noise"), 10 * 100 * 65 / 8, "a bit and a double each");
    cr_assert_eq(tw_client_bytes_of(ada->mirror, "Noise"), rig_bytes_of(game_rig, "Noise"));
    cr_assert_eq(rig_bytes_of(game_rig, "Health"), 0);
}

static uint64_t digest;

/* A sum, since clients may be served in any order. */
static bool add_to_digest(test_client *self, const message *packet)
{
    (void)self;
    uint64_t hash = packet->connection;
    for (size_t i = 0; i < packet->size; i++)
        hash = hash * 1000003 + ((const uint8_t *)packet->data)[i];
    digest += hash;
    return true;
}

static uint64_t digest_of_a_crowd(const executor *runner)
{
    enum { CLIENTS = 130 };
    digest = 0;
    game_open_with(NULL, (rig_options){ .session.view_radius = 20, .executor = runner });
    test_client *all[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        all[i] = game_connect((rig_client_options){ .link.loss = 0.1 });
        all[i]->filter = add_to_digest;
    }
    for (int tick = 0; tick < 30; tick++) {
        for (int i = 0; i < CLIENTS; i++)
            if (all[i]->player)
                tw_set(world, all[i]->player, Position, (float)(i * 3 + tick * (i % 5)), 0);
        rig_step(game_rig);
    }
    cr_assert_gt(count_seen(all[CLIENTS / 2]), 5);
    game_close();
    return digest;
}

Test(budget, workers_send_the_same_bytes_as_one_thread)
{
    error problem;
    workers *pool = workers_create(3, &problem);
    cr_assert(pool, "%s", problem.text);
    cr_assert_eq(digest_of_a_crowd(workers_executor(pool)), digest_of_a_crowd(NULL));
    workers_destroy(pool);
}
