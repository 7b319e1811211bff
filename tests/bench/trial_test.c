/* Whole runs of the benchmark, small enough to be quick. Times are never tested. */
#include "tools/bench/replication/heap.h"
#include "tools/bench/replication/trial.h"

#include <criterion/criterion.h>

static trial_result result;

static void tear_down(void)
{
    trial_result_free(&result);
}

TestSuite(trial, .fini = tear_down);

static double bytes_per_update(trial_plan plan)
{
    trial_result_free(&result);
    if (plan.max_round_trip_ms == 0) {
        plan.min_round_trip_ms = 30;
        plan.max_round_trip_ms = 150;
    }
    error problem;
    cr_assert(trial_run(&plan, &result, &problem), "%s", problem.text);
    cr_assert_eq(result.found.mismatches, 0, "%s", result.found.first_mismatch.text);
    cr_assert_gt(result.found.verified, 0);
    return (double)result.totals.snapshot_bytes / (double)result.updates;
}

static void assert_target(trial_plan plan, double max_bytes)
{
    plan.seed = 1;
    plan.loss_percent = 1;
    double bytes = bytes_per_update(plan);
    double staleness = histogram_percentile(&result.found.staleness_ticks, 99);
    cr_expect_leq(bytes, max_bytes, "%g bytes per update", bytes);
    cr_expect_leq(staleness, 1, "a p99 staleness of %g ticks", staleness);
}

Test(trial, plaza_meets_its_target)
{
    assert_target((trial_plan){ "plaza", .scale = 0.08 }, 2.0);
}

Test(trial, shooter_meets_its_target)
{
    assert_target((trial_plan){ "shooter", .scale = 0.3, .ticks = 120 }, 0.5);
}

Test(trial, rooms_meets_its_target)
{
    assert_target((trial_plan){ "rooms", .sessions = 10 }, 2.0);
}

Test(trial, every_body_is_audited)
{
    const char *const names[] = { "steering", "orbits", WITH_ODE ? "physics" : NULL, NULL };
    for (const char *const *name = names; *name; name++) {
        bytes_per_update((trial_plan){ *name, .scale = 0.1, .seed = 1 });
        cr_assert_gt(result.hand_packed_bits, 16 * result.updates, "%s", *name);
        cr_assert_eq(result.found.staleness_ticks.count, result.updates, "%s", *name);
    }
}

Test(trial, without_loss_every_update_is_audited_and_none_is_late)
{
    bytes_per_update((trial_plan){ "rooms", .sessions = 2, .ticks = 20, .stepped = true });
    /* 16 clients see 50 walkers each. Only a bounce can leave one where it was. */
    cr_assert(result.updates <= 16 * 50 * 20 && result.updates > 16 * 50 * 20 - 40);
    cr_assert_eq(result.found.staleness_ticks.count, result.updates);
    cr_assert_eq(result.found.staleness_ticks.max, 0);
    cr_assert_eq(result.found.complete_mirrors, 16 * 20);
    cr_assert_eq(result.totals.snapshots, 16 * 20);
}

Test(trial, loss_shows_as_staleness)
{
    bytes_per_update((trial_plan){ "rooms", .sessions = 1, .loss_percent = 30 });
    cr_assert_gt(histogram_percentile(&result.found.staleness_ticks, 90), 0);
    cr_assert_eq(result.found.staleness_ticks.count, result.updates);
}

Test(trial, the_seed_decides_the_bytes)
{
    trial_plan plan = { "jitter", .scale = 0.01, .ticks = 10, .loss_percent = 5, .seed = 1 };
    double bytes = bytes_per_update(plan);
    cr_assert_eq(bytes_per_update(plan), bytes);
    plan.seed = 2;
    cr_assert_neq(bytes_per_update(plan), bytes);
}

Test(trial, allocations_are_counted)
{
    ARRAY(int) numbers = { 0 };
    uint64_t before = heap_allocations();
    bool pushed = array_push(&numbers, 1) && array_push(&numbers, 2);
    uint64_t allocations = heap_allocations() - before;
    cr_assert(pushed && allocations == 1);
    array_free(&numbers);
}
