/* The hand-packed peer, against sizes worked out by hand from its rules. */
#include "tools/bench/replication/hand_packed.h"

#include <criterion/criterion.h>

static uint64_t bits_for(entity_state moved)
{
    entity_state before = { 1, .parts = 1 << PART_FINE_PLACE | 1 << PART_ROTATION,
                            .rotation.value.w = 1 };
    moved.entity = before.entity;
    moved.parts = before.parts;
    return hand_packed_bits(&(frame){ 2, { &moved, 1, 1 } }, &(frame){ 1, { &before, 1, 1 } });
}

static uint64_t bits_for_place(float x, float y)
{
    return bits_for((entity_state){ .place = { x, y, 0 }, .rotation.value.w = 1 });
}

Test(hand_packed, a_place_costs_by_the_size_of_its_deltas)
{
    cr_assert_eq(bits_for_place(0.0009F, 0), 0);
    cr_assert_eq(bits_for_place(0.030F, 0), 4 + 2 + 1 + 6 + 6 + 6);
    cr_assert_eq(bits_for_place(0.032F, -0.542F), 4 + 2 + 1 + 10 + 10 + 6);
    cr_assert_eq(bits_for_place(0, 0.544F), 4 + 2 + 1 + 50);
}

Test(hand_packed, a_rotation_goes_whole_when_its_largest_part_changes)
{
    cr_assert_eq(bits_for((entity_state){ .rotation.value = { 0.6F, 0, 0, 0.8F } }),
                 4 + 2 + 1 + 10 + 6 + 6);
    cr_assert_eq(bits_for((entity_state){ .rotation.value = { 0.8F, 0, 0, 0.6F } }),
                 4 + 2 + 1 + 29);
}
