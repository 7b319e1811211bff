/* The model and the audit, on frames written by hand. */
#include "common/base/random.h"
#include "tools/bench/replication/audit.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { AVATAR = 1, RADIUS = 100 };

static model truth;
static audit_results found;
static audit watcher;

static void set_up(void)
{
    truth = (model){ .view_radius = RADIUS };
    found = audit_results_create();
    found.first_tick = 2;
    found.last_tick = 100;
    watcher = (audit){ .truth = &truth, .found = &found, .avatar = AVATAR };
}

static void tear_down(void)
{
    audit_finish(&watcher);
    audit_results_free(&found);
    model_free(&truth);
}

TestSuite(measuring, .init = set_up, .fini = tear_down);

static entity_state at(tw_entity entity, float x)
{
    return (entity_state){ entity,
                           { x, 0 },
                           .kind = { entity == AVATAR ? KIND_AVATAR : KIND_WANDERER },
                           .parts = 1 << PART_KIND };
}

/* The avatar at the origin, and then these. */
#define STATES(...) ((const entity_state[]){ at(AVATAR, 0), __VA_ARGS__, { 0 } })

static frame frame_of(uint64_t tick, const entity_state *states)
{
    frame made = { .tick = tick };
    for (; states->entity; states++)
        cr_assert(array_push(&made.states, *states));
    return made;
}

static uint64_t record(uint64_t tick, const entity_state *states)
{
    frame now = frame_of(tick, states);
    model_record(&truth, &now);
    array_free(&now.states);
    return model_count_updates(&truth, tick);
}

static void observe(uint64_t due_tick, uint64_t received_tick, bool complete,
                    const entity_state *states)
{
    frame mirror = frame_of(received_tick, states);
    audit_observe(&watcher, due_tick, &mirror, complete);
    array_free(&mirror.states);
}

Test(measuring, an_update_is_an_appearance_or_a_change_in_view)
{
    cr_assert_eq(record(1, STATES(at(2, 10), at(3, 150))), 2, "all in view is new");
    cr_assert_eq(record(2, STATES(at(2, 10), at(3, 140))), 0, "a change out of view");
    cr_assert_eq(record(3, STATES(at(2, 10.004F), at(3, 140))), 0, "under half a step");
    cr_assert_eq(record(4, STATES(at(2, 10.006F), at(3, 140))), 1, "across a step");
    cr_assert_eq(record(5, STATES(at(3, 140))), 0, "a despawn");
    cr_assert_eq(record(6, (entity_state[]){ at(AVATAR, 45), at(3, 140), { 0 } }), 2,
                 "walking up to it");
}

Test(measuring, health_and_heading_are_changes_but_a_whole_turn_is_not)
{
    entity_state subject = at(2, 10);
    record(1, STATES(subject));
    subject.heading.angle = (float)(TURN - 0.001);
    cr_assert_eq(record(2, STATES(subject)), 0);
    subject.heading.angle = 0.01F;
    cr_assert_eq(record(3, STATES(subject)), 1);
    subject.health.hp = 5;
    cr_assert_eq(record(4, STATES(subject)), 1);
}

Test(measuring, the_count_of_updates_agrees_with_trying_every_pair)
{
    enum { COUNT = 300 };
    uint64_t random = 1, in_range = 0;
    entity_state states[COUNT + 1] = { 0 };
    for (int i = 0; i < COUNT; i++) {
        states[i] = at((tw_entity)i + 1, (float)random_between(&random, 0, 600));
        states[i].position.y = (float)random_between(&random, 0, 600);
        states[i].kind.kind = i % 3 ? KIND_PROP : KIND_AVATAR;
    }
    for (int i = 0; i < COUNT; i += 3)
        for (int j = 0; j < COUNT; j++)
            in_range += hypotf(states[i].position.x - states[j].position.x,
                               states[i].position.y - states[j].position.y) <= RADIUS;
    cr_assert_eq(record(1, states), in_range);
}

static void assert_staleness(const uint64_t *counts, uint32_t length)
{
    cr_assert_eq(found.staleness_ticks.bins.count, length);
    cr_assert_arr_eq(found.staleness_ticks.bins.items, counts, length * sizeof *counts);
}

Test(measuring, each_skipped_state_is_stale_until_a_later_one_shows)
{
    const float shown[] = { [1] = 1, 2, 2, 2, 5 };
    for (uint64_t tick = 1; tick <= 5; tick++) {
        record(tick, STATES(at(2, (float)tick)));
        observe(tick, tick, false, STATES(at(2, shown[tick])));
    }
    assert_staleness((uint64_t[]){ 2, 1, 1 }, 3);
}

Test(measuring, a_mirror_that_always_lags_is_always_stale)
{
    for (uint64_t tick = 1; tick <= 10; tick++) {
        record(tick, STATES(at(2, (float)tick)));
        observe(tick, tick, false, STATES(at(2, (float)tick - 3)));
    }
    assert_staleness((uint64_t[]){ 0, 0, 0, 6 }, 4);
    cr_assert_eq(watcher.still_waiting.count, 3);
}

Test(measuring, a_lost_spawn_is_stale_until_it_comes_or_no_longer_matters)
{
    record(1, STATES(at(4, 9)));
    for (uint64_t tick = 2; tick <= 3; tick++) {
        record(tick, STATES(at(2, 1), at(3, 1), at(4, 9)));
        observe(tick, 1, true, STATES(at(4, 9)));
    }
    record(4, STATES(at(2, 1), at(4, 9)));
    observe(4, 4, true, STATES(at(2, 1), at(4, 9)));
    assert_staleness((uint64_t[]){ 0, 0, 2 }, 3);
    cr_assert_eq(found.mismatches, 0);
    cr_assert(found.mirrors == 3 && found.complete_mirrors == 1);
}

Test(measuring, position_error_is_kept_apart_for_near_and_far)
{
    record(2, STATES(at(2, 10), at(3, 80)));
    entity_state displaced = at(3, 83);
    displaced.position.y = 4;
    observe(2, 2, false, STATES(at(2, 10.25F), displaced));
    cr_assert_eq(found.error.count, 3);
    cr_assert_eq(found.near_error.max, 0.25);
    cr_assert_eq(found.far_error.max, 5);
}

static void assert_verdict(bool complete, const entity_state *mirror, const char *fault)
{
    found.mismatches = 0;
    observe(2, 2, complete, mirror);
    cr_assert_eq(found.mismatches, fault != NULL, "%s", found.first_mismatch.text);
    cr_assert(!fault || strstr(found.first_mismatch.text, fault), "%s", found.first_mismatch.text);
}

Test(measuring, a_complete_mirror_must_hold_the_view_and_little_more)
{
    record(2, STATES(at(2, 99), at(3, 114), at(4, 116)));
    assert_verdict(true, STATES(at(2, 99)), NULL);
    assert_verdict(true, STATES(at(2, 99), at(3, 114)), NULL);
    assert_verdict(true, STATES(at(3, 114)), "missing");
    assert_verdict(true, STATES(at(2, 99), at(4, 116)), "out of view");
    assert_verdict(true, STATES(at(2, 99), at(5, 1)), "does not exist");
    assert_verdict(false, STATES(at(5, 1)), NULL);
}

Test(measuring, every_field_must_be_within_its_precision)
{
    record(2, STATES(at(2, 10)));
    entity_state close = { 2,
                           { 10.009F, -0.009F },
                           { (float)TURN - 0.006F },
                           .kind = { KIND_WANDERER },
                           .parts = 1 << PART_KIND };
    assert_verdict(true, STATES(close), NULL);

    entity_state wrong[] = { close, close, close, close, close, close, close, close, close };
    const char *faults[] = { "Position.x", "Position.y", "Heading", "Health",  "Kind",
                             "components", "Place",      "Aim",     "Rotation" };
    wrong[0].position.x = 10.011F;
    wrong[1].position.y = NAN;
    wrong[2].heading.angle = 0.0062F;
    wrong[3].health.hp++;
    wrong[4].kind.kind++;
    wrong[5].parts++;
    wrong[6].place.z = 0.011F;
    wrong[7].aim.pitch = 0.0016F;
    wrong[8].rotation.value.y = 0.0057F;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_verdict(true, STATES(wrong[i]), faults[i]);
        assert_verdict(false, STATES(wrong[i]), NULL);
        wrong[i].changed = true;
        assert_verdict(false, STATES(wrong[i]), faults[i]);
    }
}
