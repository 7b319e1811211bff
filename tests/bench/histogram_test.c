#include "tools/bench/replication/histogram.h"

#include <criterion/criterion.h>

Test(histogram, percentiles_are_by_nearest_rank)
{
    histogram samples = { .step = 0.5 };
    cr_assert_eq(histogram_percentile(&samples, 99), 0);
    for (int i = 200; i >= 1; i--)
        histogram_add(&samples, i * 0.5 + 0.1);
    cr_assert_eq(histogram_percentile(&samples, 50), 50);
    cr_assert_eq(histogram_percentile(&samples, 99), 99);
    cr_assert_eq(histogram_percentile(&samples, 99.1), 99.5);
    cr_assert_eq(histogram_percent_over(&samples, 90), 10);
    cr_assert_eq(samples.max, 100.1);
    histogram_free(&samples);
}

Test(histogram, a_huge_sample_is_not_understated)
{
    histogram samples = { .step = 1 };
    histogram_add(&samples, 1);
    histogram_add(&samples, 1e12);
    cr_assert_eq(histogram_percentile(&samples, 50), 1);
    cr_assert_eq(histogram_percentile(&samples, 99), 1e12);
    histogram_free(&samples);
}
