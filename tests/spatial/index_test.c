#include "server/spatial/host.h"
#include "tests/ecs/suite.h"

#include <math.h>

static void open_with_index(void)
{
    suite_open();
    cr_assert(tw_spatial_attach(world, &Position_component, 4));
}

TestSuite(index, .init = open_with_index, .fini = suite_close);

static uint32_t count_at(double x)
{
    return tw_spatial_search(world, NULL, 0, .at = { x, 0 }, .radius = 0.5);
}

static void look_then_jump(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    if (!count_at(100))
        position[0].x = 100;
}

Test(index, follows_a_chunk_written_after_a_search)
{
    tw_spawn(world, TW_WITH(Position, 0, 0));
    tw_each(world, .run = look_then_jump, .terms = TW_TERMS(TW_WRITE(Position)));
    cr_assert(count_at(100) == 1 && count_at(0) == 0);
}

static void borrow_look_then_jump(tw_chunk *chunk)
{
    Position *position = tw_singleton_mut(chunk->world, Position);
    if (!count_at(100))
        position->x = 100;
}

Test(index, follows_a_pointer_written_after_a_search)
{
    tw_spawn(world, TW_WITH(Position, 0, 0));
    tw_system_add(world, borrow_look_then_jump);
    tw_world_step(world);
    cr_assert(count_at(100) == 1 && count_at(0) == 0);
}

static void move_and_look(const tw_notice *notice)
{
    tw_set(world, notice->entity, Position, 7, 0);
    cr_assert_eq(count_at(7), 1);
}

Test(index, search_by_a_remove_observer_leaves_no_stale_entry)
{
    tw_observe(world, .component = &Stunned_component, .on_remove = move_and_look);
    tw_despawn(world, tw_spawn(world, TW_WITH(Position, 0, 0), TW_WITH_TAG(Stunned)));
    cr_assert_eq(count_at(7), 0);
}

Test(index, host_finds_live_finite_entities_alone)
{
    spatial_index *index = spatial_of(world);
    const double centre[3] = { 0 };
    spatial_neighbour found[2];
    tw_despawn(world, tw_spawn(world, TW_WITH(Position, 0, 0)));
    tw_entity entity = tw_spawn(world, TW_WITH(Position, 1.5F, -2));
    spatial_update(index);
    cr_assert_eq(spatial_within(index, centre, 10, found, 2), 1);
    cr_assert(found[0].entity == entity && found[0].distance_squared == 6.25);
    tw_set(world, entity, Position, NAN, 0);
    spatial_update(index);
    cr_assert_eq(spatial_within(index, centre, 10, found, 2), 0);
}

Test(index, infinite_box_and_radius_hold_everything)
{
    tw_spawn(world, TW_WITH(Position, -3e38F, 3e38F));
    cr_assert_eq(tw_spatial_search(world, NULL, 0, .radius = INFINITY), 1);
    cr_assert_eq(tw_spatial_search(world, NULL, 0, .shape = TW_BOX, .at = { -INFINITY, INFINITY },
                                   .to = { INFINITY, -INFINITY }),
                 1);
}

Test(index, misuse_is_named)
{
    tw_spatial_search(world, NULL, 0, .at = { NAN });
    expect_error("NaN or infinite");
    tw_spatial_search(world, NULL, 0, .radius = -1);
    expect_error("radius is negative");
    tw_spatial_search(world, NULL, 0, .shape = TW_RAY, .to = { INFINITY });
    expect_error("the ray has no end");
    cr_assert_not(tw_spatial_attach(world, &Position_component, 4));
    expect_error("has a spatial index");

    suite_close();
    suite_open();
    count_at(0);
    expect_error("no spatial index");
    cr_assert_not(tw_spatial_attach(world, &Health_component, 4));
    expect_error("cannot index Health: its first two fields");
    cr_assert_not(tw_spatial_attach(world, &Position_component, NAN));
    expect_error("cell size");
}
