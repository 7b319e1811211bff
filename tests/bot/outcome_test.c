#include "tools/bot/html.h"

#include <criterion/criterion.h>
#include <string.h>

static outcome result;

static bool within_limit(threshold_kind kind, double limit)
{
    double limits[THRESHOLD_KINDS];
    for (threshold_kind each = 0; each < THRESHOLD_KINDS; each++)
        limits[each] = each == kind ? limit : NAN;
    return outcome_check_thresholds(&result, limits);
}

Test(outcome, a_threshold_passes_up_to_its_limit_and_fails_if_unmeasured)
{
    result.last.metrics[METRIC_TICKS_PER_SECOND] = (distribution){ .count = 1, .mean = 29 };
    result.last.metrics[METRIC_ROUND_TRIP_MS] = (distribution){ .count = 1, .mean = 10, .p99 = 80 };
    cr_assert(within_limit(MIN_TICKS, 29) && !within_limit(MIN_TICKS, 29.1));
    cr_assert(within_limit(MAX_ROUND_TRIP, 80) && !within_limit(MAX_ROUND_TRIP, 79));
    cr_assert_not(within_limit(MAX_LATE_INPUTS, 100));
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
    enum { SAMPLES = 10 * TIMELINE_CAPACITY };
    timeline *history = &result.history;
    for (int i = 0; i < SAMPLES; i++)
        timeline_add(history, &(timeline_sample){ .seconds = i });
    cr_assert_eq(history->count, SAMPLES / 16);
    for (uint32_t i = 0; i < history->count; i++)
        cr_assert_eq(history->samples[i].seconds, 16 * i);
}

Test(html, server_text_is_escaped_and_missing_metrics_are_not_nan)
{
    snprintf(result.last.game, sizeof result.last.game, "<script>game");
    report_add_failure(&result.last, "<script>reason");
    static component_total component = { "<script>component", 5 };
    result.components.items = &component;
    result.components.count = 1;
    timeline_add(&result.history, &(timeline_sample){ 0.5, 0, NAN, NAN, { { 0 } } });

    static char html[1 << 16];
    FILE *page = tmpfile();
    html_write(page, &(load_test_config){ .client.address = "<script>address" }, &result);
    rewind(page);
    cr_assert_gt(fread(html, 1, sizeof html - 1, page), 0);
    fclose(page);
    cr_assert(strstr(html, "&#60;script&#62;reason") && strstr(html, "&#62;component"));
    cr_assert(!strstr(html, "<script") && !strstr(html, "nan") && !strstr(html, "http"));
}
