/* The shortcuts that large subtrees and long queues take, against plain models. */
#include "tests/replication/replication_game.h"

#include "common/base/random.h"

#include <math.h>

TestSuite(scale, .fini = game_close);

enum { SHIPS = 6, CARGO = 60, RADIUS = 40, CELL = 20 };

typedef struct fleet {
    uint64_t random;
    tw_entity ships[SHIPS], cargo[CARGO];
    uint32_t carrier[CARGO];
    bool hidden[CARGO];
} fleet;

/* Some cargo has a position of its own, which does not count. */
static void load_cargo(fleet *self, uint32_t index)
{
    if (!self->cargo[index])
        self->cargo[index] = tw_spawn(world, TW_WITH(Health, 1));
    if (index % 4 == 0)
        tw_add(world, self->cargo[index], Position);
    self->carrier[index] = random_below(&self->random, SHIPS);
    self->hidden[index] = random_below(&self->random, 4) == 0;
    tw_set_parent(world, self->cargo[index], self->ships[self->carrier[index]]);
    tw_set(world, self->cargo[index], tw_visibility,
           .scope = self->hidden[index] ? TW_HIDDEN : TW_NEARBY);
}

/* Each ship swings across the edge of the view. The slowest never gets a dirty flag. */
static float ship_x(uint32_t ship, uint32_t tick)
{
    return RADIUS + 2.5F + (ship % 2 ? 3.0F : 9) * sinf((float)(tick * (1 + ship * ship)) / 120);
}

Test(scale, children_are_seen_exactly_while_their_anchor_is_in_range)
{
    game_open((tw_session_options){ .view_radius = RADIUS, .cell_size = CELL });
    test_client *ada = game_join();
    fleet all = { .random = 1 };
    for (uint32_t i = 0; i < SHIPS; i++)
        all.ships[i] = tw_spawn(world, TW_WITH_TAG(Position));
    for (uint32_t i = 0; i < CARGO; i++)
        load_cargo(&all, i);

    uint32_t inside = 0, outside = 0;
    for (uint32_t tick = 0; tick < 3000; tick++) {
        double centre = view_of(ada)->x = tick / 500 % 2 ? 2 * sin(tick / 7.0) : 0;
        for (uint32_t i = 0; i < SHIPS; i++)
            tw_set(world, all.ships[i], Position, ship_x(i, tick), 0);
        if (tick % 3 == 0)
            load_cargo(&all, random_below(&all.random, CARGO));
        rig_step(game_rig);
        for (uint32_t i = 0; i < CARGO; i++) {
            double distance = ship_x(all.carrier[i], tick) - centre;
            bool must = !all.hidden[i] && distance <= RADIUS;
            bool may = !all.hidden[i] && distance <= RADIUS + CELL / 4.0;
            if (sees(ada, all.cargo[i]) ? !may : must)
                cr_assert_fail("cargo %u is wrong on tick %u, at %g", i, tick, distance);
            inside += must;
            outside += !may && !all.hidden[i];
        }
    }
    cr_assert(inside > 10000 && outside > 10000);
}

Test(scale, a_child_that_was_added_out_of_range_appears_when_its_anchor_returns)
{
    game_open((tw_session_options){ .view_radius = RADIUS, .cell_size = CELL });
    test_client *ada = game_join();
    /* Between the two radii the subtree stays on record, but nothing new comes into view. */
    for (uint32_t step = 0; step < 30; step++) {
        tw_entity ship = tw_spawn(world, TW_WITH(Position, RADIUS, 0));
        tw_set_parent(world, tw_spawn(world, TW_WITH(Health, 1)), ship);
        rig_step(game_rig);
        tw_set(world, ship, Position, RADIUS + (float)step / 5, 0);
        tw_set(world, ship, tw_visibility, .scope = TW_HIDDEN);
        rig_step(game_rig);
        tw_entity child = tw_spawn(world, TW_WITH(Health, 1));
        tw_set_parent(world, child, ship);
        tw_remove(world, ship, tw_visibility);
        rig_step(game_rig);
        tw_set(world, ship, Position, RADIUS, 0);
        rig_step(game_rig);
        cr_assert(sees(ada, child), "from %u fifths of a metre beyond", step);
    }
}

enum { WAVES = 4, WAVE = 600, WAVE_TICKS = 25 };

typedef struct queued_entity {
    tw_entity entity;
    float importance;
    uint64_t spawned_tick;
} queued_entity;

/* The rule in the manual, for entities that have no position and do not change. */
static double priority_on(const queued_entity *self, uint64_t tick)
{
    return self->importance * (double)(tick - self->spawned_tick + 1);
}

Test(scale, a_long_queue_is_sent_in_the_order_of_weight_times_wait)
{
    game_open((tw_session_options){ .bytes_per_second = 3000 });
    test_client *ada = game_join();
    static queued_entity waiting[WAVES * WAVE];
    uint32_t count = 0;
    for (uint32_t step = 0; step < WAVES * WAVE_TICKS || count; step++) {
        cr_assert_lt(step, 60 * TICK_RATE);
        uint64_t tick = tw_world_tick(world) + 1;
        for (uint32_t i = 0; step % WAVE_TICKS == 0 && step < WAVES * WAVE_TICKS && i < WAVE; i++) {
            float importance = (float)tw_random_between(world, 0.1, 16);
            tw_entity added = tw_spawn(world, TW_WITH(Health, 1),
                                       TW_WITH(tw_visibility, .importance = importance));
            waiting[count++] = (queued_entity){ added, importance, tick };
        }
        rig_step(game_rig);
        double lowest_sent = INFINITY, highest_left = 0;
        for (uint32_t i = count; i-- > 0;) {
            if (tw_client_has(ada->mirror, waiting[i].entity, Health)) {
                lowest_sent = fmin(lowest_sent, priority_on(&waiting[i], tick));
                waiting[i] = waiting[--count];
            } else {
                highest_left = fmax(highest_left, priority_on(&waiting[i], tick));
            }
        }
        cr_assert_geq(lowest_sent * (1 + 1e-6), highest_left, "on step %u", step);
    }
}

Test(scale, a_long_queue_converges_through_loss_changes_and_despawns)
{
    enum { COUNT = 5000 };
    game_open((tw_session_options){ .bytes_per_second = 8000 });
    static tw_entity all[COUNT];
    cr_assert(tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), COUNT, all));
    test_client *ada =
        game_connect((rig_client_options){ .link = { .delay_us = 40000, .loss = 0.1 } });
    uint64_t random = 1;
    for (int32_t tick = 0; tick < 100; tick++) {
        for (int i = 0; i < 10; i++)
            tw_set(world, all[random_below(&random, COUNT)], Health, tick);
        tw_entity *replaced = &all[random_below(&random, COUNT)];
        tw_despawn(world, *replaced);
        *replaced = tw_spawn(world, TW_WITH(Health, -tick));
        rig_step(game_rig);
    }
    cr_assert_lt(count_seen(ada), COUNT * 9 / 10, "the queue was too short to test");
    game_run_until_complete(ada);
    cr_assert_eq(count_seen(ada), COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        if (tw_client_get(ada->mirror, all[i], Health)->points !=
            tw_get(world, all[i], Health)->points)
            cr_assert_fail("entity %u differs", i);
}
