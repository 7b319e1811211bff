/* What the bot concludes from the times at which ticks arrive, on a virtual clock. */
#include "tools/bot/report.h"

#include <criterion/criterion.h>

enum { RATE = 30 };

static pace_clock listening;
static session_pace pace;

static void begin(void)
{
    pace_open_window(&listening, &pace, 1);
    pace_join(&pace, 100, RATE);
}

TestSuite(pace, .init = begin);

static void wait_for(double seconds)
{
    for (int i = 0; i < 100; i++)
        pace_clock_advance(&listening, listening.wall_seconds + seconds / 100);
}

static void receive(int count, double gap_seconds, uint64_t ticks_apart, uint32_t tick_rate)
{
    for (int i = 0; i < count; i++) {
        wait_for(gap_seconds);
        pace_observe(&pace, pace.tick + ticks_apart, tick_rate);
    }
}

static report judged(void)
{
    report result = { 0 };
    report_add_pace(&result, &pace, 0.25);
    return result;
}

static void expect_healthy(void)
{
    cr_assert(!judged().fell_behind && !pace_was_frozen(&pace));
    cr_assert_eq(judged().longest_stall_seconds, 0);
}

Test(pace, a_slow_session_has_its_true_rate)
{
    receive(20, 0.1, 1, RATE);
    cr_assert(judged().fell_behind && !pace_was_frozen(&pace));
    cr_assert_float_eq(judged().lagging_ticks_per_second, 10, 1e-6);
}

Test(pace, ticks_that_the_network_lost_are_not_missed)
{
    receive(1, 10, 10 * (uint64_t)RATE, RATE);
    expect_healthy();
}

Test(pace, a_reload_may_change_the_rate)
{
    receive(30, 1.0 / RATE, 1, RATE);
    receive(1, 1.0 / RATE, 1, 1);
    receive(5, 1, 1, 1);
    expect_healthy();
}

Test(pace, a_suspended_bot_does_not_blame_the_server)
{
    pace_clock_advance(&listening, 60);
    cr_assert_not(pace_is_overdue(&pace, PACE_STALL_SECONDS));
    receive(1, 0, RATE, RATE); /* all that its socket had room for */
    expect_healthy();
}

Test(pace, an_empty_session_may_rest_and_restart)
{
    pace_leave(&pace);
    wait_for(10);
    cr_assert_not(pace_is_overdue(&pace, PACE_STALL_SECONDS));
    pace_join(&pace, 0, RATE);
    receive(30, 1.0 / RATE, 1, RATE);
    expect_healthy();
}

Test(pace, stalls_freeze_a_session_once_they_fill_half_the_window)
{
    receive(90, 1.0 / RATE, 1, RATE);
    receive(1, 2, 1, RATE);
    cr_assert_not(pace_was_frozen(&pace));
    receive(1, 1.5, 1, RATE);
    cr_assert(pace_was_frozen(&pace));
    cr_assert_float_eq(judged().longest_stall_seconds, 2 - 1.0 / RATE, 1e-6);
}

Test(pace, a_hiccup_after_a_short_window_does_not_freeze_it)
{
    receive(9, 1.0 / RATE, 1, RATE);
    pace_close_window(&listening);
    cr_assert_not(pace.ticked_after_window);
    receive(1, 3, 1, RATE);
    cr_assert(pace.ticked_after_window && !pace_was_frozen(&pace) && !judged().fell_behind);
}
