/* The linker sends the allocations of this program through the functions below. */
#include "server/ecs/host.h"
#include "tests/ecs/colony.h"
#include "tests/ecs/suite.h"

#include <tickwire/spatial.h>

static uint64_t allocations, failing_allocation;

static bool may_allocate(void)
{
    return ++allocations != failing_allocation;
}

#define WRAP(function, parameters, arguments)                       \
    void *__real_##function parameters;                             \
    void *__wrap_##function parameters;                             \
    void *__wrap_##function parameters                              \
    {                                                               \
        return may_allocate() ? __real_##function arguments : NULL; \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

static void step(uint32_t ticks)
{
    while (ticks--)
        tw_world_step(world);
}

Test(memory, steady_ticks_allocate_nothing)
{
    world = colony_create(1, 60);
    step(1500);
    uint64_t before = allocations;
    step(300);
    cr_assert_gt(before, 0);
    cr_assert_eq(allocations, before);
    suite_close();
}

static void expect_counts_to_agree(void)
{
    for (uint32_t number = 0; number < ecs_component_count(world); number++) {
        uint32_t holders = 0;
        for (uint32_t index = 0; index < ecs_index_bound(world); index++)
            holders += ecs_get(world, ecs_entity_at(world, index), number) != NULL;
        const tw_component *component = ecs_component_at(world, number);
        cr_assert_eq(tw_component_count(world, component), holders);
        cr_assert_eq(count_matches(TW_TERMS({ component, TW_TERM_READ }), 0), holders);
    }
}

Test(memory, any_failed_allocation_is_an_error_and_leaves_the_world_consistent)
{
    for (uint64_t failing = 1;; failing++) {
        allocations = 0;
        failing_allocation = failing;
        world = colony_create(1, 40);
        if (!world)
            continue;
        step(6);
        failing_allocation = 0;
        if (allocations < failing)
            break;
        expect_error("out of memory");
        expect_counts_to_agree();
        ecs_validate(world);
        tw_world_destroy(world);
    }
    cr_assert_gt(allocations, 50);
    suite_close();
}
