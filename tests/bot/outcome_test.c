#include "tools/bot/output/headline.h"
#include "tools/bot/output/html.h"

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

static void expect_headline(verdict wanted, const char *text)
{
    char headline[HEADLINE_CAPACITY];
    cr_expect_eq(headline_write(&result, headline), wanted, "%s", headline);
    cr_expect_str_eq(headline, text);
}

Test(headline, only_a_run_with_no_reservation_is_plainly_passed)
{
    result.last = (report){ .clients = 2, .connected = 2, .tick_rate = 30 };
    expect_headline(VERDICT_GOOD, "Passed");
    result.last.longest_stall_seconds = 1.5;
    expect_headline(VERDICT_QUALIFIED, "Passed, but the server stalled for 1.5 s");
    result.last.longest_stall_seconds = 0;
    result.last.busy_percent = 95;
    expect_headline(VERDICT_QUALIFIED, "Passed, but the bot itself was overloaded");
    result.last.verifying = true;
    expect_headline(VERDICT_BAD, "Failed: --verify compared nothing");
    within_limit(MAX_LATE_INPUTS, 5);
    expect_headline(VERDICT_BAD, "Failed: --max-late-inputs 5 could not be checked");
}

Test(headline, a_capacity_is_exact_only_if_the_server_broke_a_step)
{
    static load_step steps[] = { { 10, .held = true }, { 20, .held = false } };
    result.stepped = true;
    result.steps.items = steps;
    result.steps.count = 2;
    result.last = (report){ .clients = 20, .connected = 17, .in_state[BOT_FAILED] = 3 };
    expect_headline(VERDICT_GOOD,
                    "The server held 10 clients; in the next step, 3 of 20 clients could not join");
    result.last.busy_percent = 95;
    expect_headline(VERDICT_QUALIFIED,
                    "At least 10 clients held, but the bot itself was overloaded");
    result.interrupted = true;
    result.steps.count = 1;
    expect_headline(VERDICT_QUALIFIED, "Interrupted, 17 of 20 joined: at least 10 clients held");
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
