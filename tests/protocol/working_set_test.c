#include "common/base/prefetch.h"
#include "common/base/working_set.h"

#include <criterion/criterion.h>

static _Alignas(CACHE_LINE) char memory[2 * WORKING_SET_MAX_RANGE];

Test(working_set, lists_each_line_that_a_range_touches)
{
    working_set lines = { 0 };
    working_set_add(&lines, NULL, 8);
    working_set_add(&lines, memory, 0);
    working_set_add(&lines, memory + CACHE_LINE - 1, 2);
    working_set_add(&lines, memory + CACHE_LINE + 8, CACHE_LINE); /* shares a line with the last */
    cr_assert_eq(lines.count, 3);
    for (size_t i = 0; i < lines.count; i++)
        cr_assert_eq(lines.items[i], (uintptr_t)(memory + i * CACHE_LINE));
    array_free(&lines);
}

Test(working_set, stays_within_its_limits)
{
    working_set lines = { 0 };
    working_set_add(&lines, memory, sizeof memory);
    cr_assert_eq(lines.count, WORKING_SET_MAX_RANGE / CACHE_LINE);
    for (int i = 0; i < WORKING_SET_MAX_LINES; i++)
        working_set_add(&lines, memory, sizeof memory);
    cr_assert_eq(lines.count, WORKING_SET_MAX_LINES);
    array_free(&lines);
}
