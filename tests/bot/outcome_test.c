#include "tools/bot/page.h"

#include <criterion/criterion.h>
#include <string.h>

static outcome result;

static bool holds(threshold_kind kind, double limit)
{
    double limits[THRESHOLD_KINDS];
    for (threshold_kind each = 0; each < THRESHOLD_KINDS; each++)
        limits[each] = each == kind ? limit : NAN;
    return outcome_judge(&result, limits);
}

Test(outcome, a_threshold_holds_up_to_its_limit_and_never_unmeasured)
{
    result.last.figures[FIGURE_TICKS_PER_SECOND] = (spread){ .count = 1, .mean = 29 };
    result.last.figures[FIGURE_ROUND_TRIP_MS] = (spread){ .count = 1, .mean = 10, .p99 = 80 };
    cr_assert(holds(MIN_TICKS, 29) && !holds(MIN_TICKS, 29.1));
    cr_assert(holds(MAX_ROUND_TRIP, 80) && !holds(MAX_ROUND_TRIP, 79));
    cr_assert_not(holds(MAX_LATE_INPUTS, 100));
    cr_assert_not(outcome_passed(&result));
}

Test(outcome, a_search_passes_if_any_step_held_and_no_mirror_was_wrong)
{
    static load_step steps[] = { { 10, .held = true },
                                 { 20, .held = true },
                                 { 30, .held = false } };
    result.stepped = true;
    result.steps.items = steps;
    result.steps.count = 3;
    cr_assert(outcome_capacity(&result) == 20 && outcome_passed(&result));
    result.last.mismatches = 1;
    cr_assert_not(outcome_passed(&result));
    result.last.mismatches = 0;
    steps[0].held = false;
    cr_assert_not(outcome_passed(&result));
}

Test(timeline, a_long_run_is_covered_evenly)
{
    enum { OFFERS = 10 * TIMELINE_CAPACITY };
    timeline *history = &result.history;
    for (int i = 0; i < OFFERS; i++)
        timeline_offer(history, &(moment){ .seconds = i });
    cr_assert_eq(history->count, OFFERS / 16);
    for (uint32_t i = 0; i < history->count; i++)
        cr_assert_eq(history->moments[i].seconds, 16 * i);
}

Test(page, a_servers_text_stays_text_and_no_missing_figure_shows_as_nan)
{
    snprintf(result.last.game, sizeof result.last.game, "<script>game");
    report_add_failure(&result.last, "<script>reason");
    static share component = { "<script>component", 5 };
    result.components.items = &component;
    result.components.count = 1;
    timeline_offer(&result.history, &(moment){ 0.5, 0, NAN, NAN, { { 0 } } });

    static char html[1 << 16];
    FILE *page = tmpfile();
    page_write(page, &(swarm_plan){ .client.address = "<script>address" }, &result);
    rewind(page);
    cr_assert_gt(fread(html, 1, sizeof html - 1, page), 0);
    fclose(page);
    cr_assert(strstr(html, "&#60;script&#62;reason") && strstr(html, "&#62;component"));
    cr_assert(!strstr(html, "<script") && !strstr(html, "nan") && !strstr(html, "http"));
}
