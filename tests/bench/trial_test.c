/* Whole runs of the benchmark, small enough to be quick. Times are never tested. */
#include "tools/bench/heap.h"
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
    assert_target((trial_plan){ "plaza", .scale = 0.08 }, 1.0);
}

/* In a smaller world bullets leave sooner, so spawns weigh more than in the full scene. */
Test(trial, shooter_meets_its_target)
{
    assert_target((trial_plan){ "shooter", .scale = 0.3, .ticks = 120 }, 0.28);
}

Test(trial, rooms_meets_its_target)
{
    assert_target((trial_plan){ "rooms", .sessions = 10 }, 0.95);
}

static void assert_beats_peers(const char *scene_name, double scale)
{
    trial_plan plan = { scene_name,
                        scale,
                        .seed = 1,
                        .loss_percent = 1,
                        .min_round_trip_ms = 100,
                        .max_round_trip_ms = 100,
                        .watched = 2,
                        .stepped = true };
    double stepped = bytes_per_update(plan);
    plan.stepped = false;
    double linear = bytes_per_update(plan);
    double hand_packed = (double)result.hand_packed_bits / 8 / (double)result.updates;
    cr_expect_leq(linear, stepped);
    cr_expect_leq(linear, 0.8 * hand_packed, "%g of hand-packed", linear / hand_packed);
    cr_expect_leq(histogram_percentile(&result.found.staleness_ticks, 99), 1);
}

Test(trial, steering_meets_its_targets)
{
    assert_beats_peers("steering", 0.4);
}

Test(trial, orbits_meets_its_targets)
{
    assert_beats_peers("orbits", 0.2);
}

/* Only the full scene has enough records in a snapshot to meet the target, and it is slow. */
Test(trial, physics_is_mirrored_in_both_codings, .disabled = !WITH_ODE)
{
    trial_plan plan = { "physics", .scale = 0.2, .seed = 1, .ticks = 120, .old_clients = true };
    double fixed = bytes_per_update(plan);
    plan.old_clients = false;
    cr_expect_lt(bytes_per_update(plan), 0.75 * fixed);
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
