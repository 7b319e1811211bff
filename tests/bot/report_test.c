#include "tools/bot/report.h"

#include <criterion/criterion.h>
#include <stdio.h>

Test(report, a_distribution_has_the_known_percentiles)
{
    double values[200];
    for (int i = 0; i < 200; i++)
        values[i] = i * 77 % 200 + 1;
    distribution result = distribution_of(values, 200);
    cr_assert(result.min == 1 && result.mean == 100.5 && result.max == 200);
    cr_assert(result.p50 == 100 && result.p90 == 180 && result.p99 == 198);
    cr_assert_eq(distribution_of(values, 1).p99, 1);
    cr_assert_eq(distribution_of(values, 0).count, 0);
}

Test(report, each_failure_is_named_once_with_its_count)
{
    const bot bots[] = {
        { .state = BOT_FAILED, .failure = { .text = "full" } },
        { .state = BOT_FAILED, .failure = { .text = "no answer" } },
        { .state = BOT_FAILED, .failure = { .text = "full" } },
        { .state = BOT_WAITING },
    };
    double scratch[4 * METRIC_COUNT];
    report result = { 0 };
    report_gather(&result, bots, 4, 0, scratch);
    cr_assert(result.clients == 4 && result.in_state[BOT_FAILED] == 3 && result.failure_count == 2);
    cr_assert_str_eq(result.failures[0].reason.text, "full");
    cr_assert(result.failures[0].clients == 2 && result.failures[1].clients == 1);
    cr_assert_eq(result.metrics[METRIC_CONNECT_MS].count, 0);
    cr_assert_not(report_passed(&result));
}

Test(report, too_many_reasons_share_the_last_row)
{
    report result = { 0 };
    for (int i = 0; i < 100; i++) {
        char reason[32];
        snprintf(reason, sizeof reason, "reason %d", i % 50);
        report_add_failure(&result, reason);
    }
    cr_assert_eq(result.failure_count, REPORT_MAX_FAILURES);
    cr_assert_eq(result.failures[0].clients, 2);
    cr_assert_eq(result.failures[REPORT_MAX_FAILURES - 1].clients,
                 100 - 2 * (REPORT_MAX_FAILURES - 1));
}

Test(report, verifying_needs_a_comparison_and_no_mismatch)
{
    cr_assert(report_passed(&(report){ 0 }));
    cr_assert(report_passed(&(report){ .verifying = true, .verified = 9 }));
    cr_assert_not(report_passed(&(report){ .verifying = true }));
    cr_assert_not(report_passed(&(report){ .verifying = true, .verified = 9, .mismatches = 1 }));
}

Test(report, binned_percentiles_are_within_a_percent_of_the_exact_ones)
{
    static sample_bins bins;
    static double values[1000];
    for (int i = 0; i < 1000; i++)
        sample_bins_add(&bins, values[i] = 0.05 * (i * 7 % 1000) * (i * 7 % 1000));
    distribution exact = distribution_of(values, 1000), binned = distribution_of_bins(&bins);
    cr_assert(binned.count == 1000 && binned.min == exact.min && binned.max == exact.max);
    cr_assert_float_eq(binned.mean / exact.mean, 1, 1e-9);
    cr_assert_float_eq(binned.p50 / exact.p50, 1, 0.01);
    cr_assert_float_eq(binned.p90 / exact.p90, 1, 0.01);
    cr_assert_float_eq(binned.p99 / exact.p99, 1, 0.01);
}
