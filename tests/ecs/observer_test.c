#include "server/ecs/host.h"
#include "tests/ecs/suite.h"

#include <stdio.h>

WORLD_SUITE(observer);

static char trace[64];

static void record(const char *event, const tw_notice *notice)
{
    size_t length = strlen(trace);
    snprintf(trace + length, sizeof trace - length, "%s%d ", event,
             ((const Health *)notice->value)->points);
}

static void added(const tw_notice *notice)
{
    record("+", notice);
}

static void was_set(const tw_notice *notice)
{
    record("=", notice);
}

static void removed(const tw_notice *notice)
{
    record("-", notice);
}

Test(observer, add_set_and_remove_come_in_order_with_the_value)
{
    tw_observe(world, .component = &Health_component, .on_add = added, .on_set = was_set,
               .on_remove = removed);
    tw_entity parent = tw_spawn(world, TW_WITH(Health, 1));
    tw_set(world, parent, Health, 2);
    tw_add(world, parent, Health);
    tw_get_mut(world, parent, Health)->points = 3;
    tw_entity child = tw_entity_spawn(world, NULL);
    tw_add(world, child, Health);
    tw_set_parent(world, child, parent);
    tw_despawn(world, parent);
    cr_assert_str_eq(trace, "+1 =1 =2 +0 -0 -3 ");
}

static void drop_loot(const tw_notice *notice)
{
    const Position *position = tw_get(notice->world, notice->entity, Position);
    for (int i = 0; i < 100; i++)
        tw_spawn(notice->world, { &Position_component, position });
    tw_add(notice->world, notice->entity, Enemy);
}

Test(observer, remove_observer_sees_the_whole_entity_and_may_spawn)
{
    tw_observe(world, .component = &Poison_component, .on_remove = drop_loot);
    tw_despawn(world, tw_spawn(world, TW_WITH(Position, 4, 5), TW_WITH(Poison, 1)));
    cr_assert(tw_count(world, Position) == 100 && tw_count(world, Enemy) == 0);
    cr_assert_eq(tw_get(world, ecs_entity_at(world, 50), Position)->y, 5);
}

static void spawn_another(const tw_notice *notice)
{
    tw_spawn(notice->world, TW_WITH_TAG(Enemy));
}

static void set_again(const tw_notice *notice)
{
    tw_set(notice->world, notice->entity, Health, 1);
}

Test(observer, endless_chains_stop_with_an_error)
{
    tw_observe(world, .component = &Enemy_component, .on_add = spawn_another);
    tw_spawn(world, TW_WITH_TAG(Enemy));
    expect_error("set each other off");
    cr_assert_eq(ecs_entity_count(world), tw_count(world, Enemy), "no spawn is left pending");

    tw_observe(world, .component = &Health_component, .on_set = set_again);
    tw_spawn(world, TW_WITH(Health, 1));
    expect_error("observers of Health set each other off");
}
