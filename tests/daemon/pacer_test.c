#include "server/hosting/host/pacer.h"

#include <criterion/criterion.h>

enum { START_US = 123456789 };

Test(pacer, lateness_and_rounding_do_not_accumulate)
{
    pacer clock = pacer_start(30, 0, START_US);
    uint64_t first_us = pacer_deadline_us(&clock);
    for (int tick = 0; tick < 30 * 3600; tick++)
        if (pacer_advance(&clock, pacer_deadline_us(&clock) + 20000))
            cr_assert_fail("dropped a tick");
    cr_assert_eq(pacer_deadline_us(&clock), first_us + 3600 * UINT64_C(1000000));
}

/* Returns how many ticks run back to back after one that takes `stall_us`. */
static uint64_t catch_up(uint64_t stall_us, uint64_t *dropped)
{
    pacer clock = pacer_start(100, 0, START_US);
    uint64_t now_us = pacer_deadline_us(&clock) + stall_us;
    uint64_t ticks = 0;
    for (*dropped = pacer_advance(&clock, now_us); pacer_deadline_us(&clock) <= now_us; ticks++)
        *dropped += pacer_advance(&clock, now_us);
    return ticks;
}

Test(pacer, a_short_stall_is_fully_caught_up)
{
    uint64_t dropped;
    cr_assert_eq(catch_up(PACER_MAX_CATCH_UP * 10000 + 9999, &dropped), PACER_MAX_CATCH_UP);
    cr_assert_eq(dropped, 0);
}

Test(pacer, a_long_stall_drops_and_counts_the_rest)
{
    uint64_t dropped;
    cr_assert_eq(catch_up(1000000, &dropped), PACER_MAX_CATCH_UP);
    cr_assert_eq(dropped, 100 - PACER_MAX_CATCH_UP);
}

Test(pacer, sessions_are_spread_over_the_tick_whenever_they_start)
{
    unsigned phases_used = 0;
    for (uint32_t serial = 0; serial < PACER_PHASES; serial++) {
        uint64_t now_us = 5000000 + serial * UINT64_C(1000003);
        pacer clock = pacer_start(25, serial, now_us);
        uint64_t first_us = pacer_deadline_us(&clock);
        cr_assert(first_us >= now_us && first_us <= now_us + 40000);
        phases_used |= 1U << (first_us % 40000 * PACER_PHASES / 40000);
    }
    cr_assert_eq(phases_used, (1U << PACER_PHASES) - 1);
}
