#include "server/ecs/host.h"
#include "tests/ecs/suite.h"

WORLD_SUITE(pair);

static tw_entity spawn_child(tw_entity parent)
{
    tw_entity child = tw_entity_spawn(world, NULL);
    cr_assert(tw_set_parent(world, child, parent));
    return child;
}

static uint32_t count_tables(void)
{
    uint32_t count = 0;
    ecs_table_report report;
    for (uint32_t cursor = 0; ecs_report_table(world, &cursor, &report);)
        count++;
    return count;
}

Test(pair, children_are_listed_oldest_first)
{
    tw_entity parent = tw_entity_spawn(world, NULL);
    tw_entity children[4];
    for (int i = 0; i < 4; i++)
        children[i] = spawn_child(parent);
    tw_despawn(world, children[1]);

    tw_entity listed[2];
    cr_assert_eq(tw_children(world, parent, listed, 2), 3);
    cr_assert(listed[0] == children[0] && listed[1] == children[2]);
    cr_assert_eq(ecs_first_child(world, parent), children[0]);
    cr_assert_eq(ecs_next_sibling(world, children[2]), children[3]);
    cr_assert_eq(ecs_next_sibling(world, children[3]), 0);
    cr_assert(ecs_parent(world, children[3]) == parent && tw_parent(world, children[3]) == parent);
    cr_assert_eq(ecs_parent(world, children[3] + ((tw_entity)1 << 32)), 0);
}

Test(pair, hierarchy_refuses_cycles_and_depth_from_either_end)
{
    tw_entity root = tw_entity_spawn(world, NULL);
    tw_entity leaf = root;
    for (int depth = 0; depth < TW_MAX_DEPTH; depth++)
        leaf = spawn_child(leaf);
    tw_entity extra = tw_entity_spawn(world, NULL);

    cr_assert_not(tw_set_parent(world, root, leaf));
    expect_error("cycle");
    cr_assert_not(tw_set_parent(world, extra, leaf));
    expect_error("more than 64 deep");
    cr_assert_not(tw_set_parent(world, root, extra));
    expect_error("more than 64 deep");
    cr_assert(tw_despawn(world, root));
    cr_assert_eq(ecs_entity_count(world), 1);
}

Test(pair, tables_of_dead_targets_are_reclaimed)
{
    tw_entity unit = tw_spawn(world, TW_WITH(Health, 9));
    uint32_t before = count_tables();
    tw_entity cells[100];
    tw_spawn_many(world, NULL, 100, cells);
    for (int i = 0; i < 100; i++)
        tw_pair_add(world, unit, &InCell, cells[i]);
    cr_assert_eq(count_matches(TW_TERMS(TW_READ(Health)), 0), 1);
    cr_assert_eq(count_tables(), before + 100);

    for (int i = 0; i < 100; i++)
        tw_despawn(world, cells[i]);
    for (int i = 0; i < 512; i++)
        tw_world_step(world);
    cr_assert_eq(count_tables(), before);
    cr_assert_eq(count_matches(TW_TERMS(TW_READ(Health)), 0), 1);
    cr_assert_eq(tw_get(world, unit, Health)->points, 9);
}

Test(pair, only_fragmenting_pairs_are_limited)
{
    tw_entity source = tw_entity_spawn(world, NULL);
    for (int i = 0; i < 1000; i++) {
        tw_entity target = tw_entity_spawn(world, NULL);
        cr_assert(tw_pair_add(world, source, &Likes, target));
        cr_assert_eq(tw_pair_add(world, source, &InTeam, target), i < TW_MAX_FRAGMENTING);
    }
    expect_error("64 fragmenting pairs");
    cr_assert_eq(tw_pair_targets(world, source, &Likes, NULL, 0), 1000);
}

Test(pair, misuse_is_named)
{
    static const tw_relation Hates = { TW_RELATION(Hates) };
    tw_entity entity = tw_entity_spawn(world, NULL);
    cr_assert_not(tw_pair_add(world, entity, &Hates, entity));
    expect_error("Hates: it is not among the world's relations");
    cr_assert_not(tw_pair_add(world, entity, &Likes, entity + 1));
    expect_error("a target of Likes: entity 1 (generation 1) is dead");
    count_matches(TW_TERMS(TW_READ(Health)), entity);
    expect_error("needs a TW_PAIR term");

    char message[64];
    const tw_relation *const twice[] = { &Hates, &Hates, NULL };
    cr_assert_null(tw_world_create(&(tw_world_options){ .relations = twice }, message, 64));
    cr_assert_str_eq(message, "two relations are named Hates");
}
