#include "server/ecs/host.h"
#include "tests/ecs/suite.h"

WORLD_SUITE(system);

static char trace[64];

static void append(char message)
{
    trace[strlen(trace)] = message;
}

static void note(tw_chunk *chunk)
{
    append(*(const char *)chunk->context);
}

static void add(const char *name, tw_system system)
{
    system.name = name;
    system.run = note;
    system.context = (void *)name;
    cr_assert(tw_system_add_sized(world, &system, sizeof system));
}

Test(system, order_is_by_phase_then_constraints_then_as_added)
{
    add("f", (tw_system){ .phase = TW_POST_UPDATE });
    add("d", (tw_system){ .after = "a c" });
    add("e", (tw_system){ 0 });
    add("c", (tw_system){ 0 });
    add("b", (tw_system){ .before = "c, f" });
    add("a", (tw_system){ .phase = TW_PRE_UPDATE });
    cr_assert(tw_world_step(world));
    cr_assert_str_eq(trace, "abcdef");
}

Test(system, cycle_is_named_and_nothing_runs)
{
    add("idle", (tw_system){ .after = "aim" });
    add("aim", (tw_system){ .after = "move" });
    add("move", (tw_system){ .after = "fire" });
    add("fire", (tw_system){ .after = "aim" });
    cr_assert_not(tw_world_step(world));
    cr_assert_str_eq(tw_world_error(world),
                     "systems form a cycle: aim before fire before move before aim");
    cr_assert(trace[0] == '\0' && tw_world_tick(world) == 0);
}

Test(system, order_by_a_missing_system_or_against_the_phases_is_refused)
{
    add("early", (tw_system){ .after = "late" });
    cr_assert_not(tw_world_step(world));
    expect_error("early is ordered by late, which does not exist");
    add("late", (tw_system){ .phase = TW_POST_UPDATE });
    cr_assert_not(tw_world_step(world));
    expect_error("late cannot precede early");
    cr_assert_not(
        tw_system_add_sized(world, &(tw_system){ "late", .run = note }, sizeof(tw_system)));
    expect_error("two systems are named late");
}

static uint64_t fake_time_ns;

static uint64_t fake_clock(void)
{
    return fake_time_ns;
}

static void slow(tw_chunk *chunk)
{
    cr_assert(chunk->dt == 1.5F && tw_world_tick(chunk->world) % 3 == 0);
    cr_assert_str_eq(ecs_running_system(chunk->world, ECS_ANY_JOB), "slow");
    fake_time_ns += 40;
}

Test(system, every_third_tick_gets_three_ticks_of_time_and_is_timed)
{
    ecs_set_clock(world, fake_clock);
    tw_system_add(world, slow, .every = 3);
    for (int i = 0; i < 10; i++)
        tw_world_step(world);
    ecs_system_report report;
    cr_assert(ecs_report_system(world, &(uint32_t){ 0 }, &report));
    cr_assert(report.runs == 3 && report.last_ns == 40 && report.total_ns == 120);
    cr_assert_null(ecs_running_system(world, ECS_ANY_JOB));
}

static void steady(tw_chunk *chunk)
{
    (void)chunk;
    fake_time_ns += 10;
}

static void spike(tw_chunk *chunk)
{
    fake_time_ns += tw_world_tick(chunk->world) == 20 ? 500 : 1;
}

/* A step is half a second here. */
Test(system, the_worst_step_is_reported_for_15_to_30_seconds)
{
    ecs_set_clock(world, fake_clock);
    tw_system_add(world, steady, .every = 1);
    tw_system_add(world, spike, .every = 20);
    for (uint64_t tick = 1; tick <= 100; tick++) {
        tw_world_step(world);
        uint32_t cursor = 0;
        ecs_system_report first, second;
        cr_assert(ecs_report_system(world, &cursor, &first) && first.worst_step_ns == 10);
        cr_assert(ecs_report_system(world, &cursor, &second));
        if (tick >= 20 && tick <= 20 + 30)
            cr_assert(ecs_worst_step(world) == 20 && second.worst_step_ns == 500);
        else if (tick > 20 + 60)
            cr_assert(ecs_worst_step(world) % 20 == 0 && second.worst_step_ns == 1);
    }
}

Test(system, descriptor_from_an_older_header_gets_defaults)
{
    tw_system old = { "old", note, .context = "o", .every = 1000 };
    cr_assert(tw_system_add_sized(world, &old, offsetof(tw_system, phase)));
    tw_world_step(world);
    cr_assert_str_eq(trace, "o");
}

static void split(tw_chunk *chunk)
{
    cr_assert_leq(chunk->count, TW_MAX_CHUNK);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity twin = tw_spawn(world, TW_WITH(Health, 0));
        tw_set(world, twin, Health, 5);
        tw_set_parent(world, twin, chunk->entities[i]);
        cr_assert(tw_alive(world, twin) && !tw_has(world, twin, Health));
    }
    count_chunk(chunk);
}

Test(system, spawns_wait_for_the_sync_point_and_the_next_system_sees_them)
{
    uint32_t first = 0;
    uint32_t second = 0;
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), 2500, NULL);
    tw_system_add(world, split, .terms = TW_TERMS(TW_HAS(Health)), .context = &first);
    tw_system_add(world, count_chunk, .terms = TW_TERMS(TW_HAS(Health), TW_PAIR(&tw_child_of)),
                  .context = &second);
    tw_world_step(world);
    cr_assert(first == 2500 && second == 2500);
}

static void misbehave(tw_chunk *chunk)
{
    cr_assert_null(tw_write(chunk, Health));
    expect_error("cannot write Health: the query has no TW_WRITE term");
    cr_assert_null(tw_read(chunk, Position));
    expect_error("cannot read Position");
    cr_assert_not(tw_world_step(world));
    expect_error("cannot step the world within");
    cr_assert_not(tw_system_add(world, note));
    expect_error("cannot add a system within");
    tw_world_destroy(world);
    expect_error("cannot destroy the world within");
    append('m');
}

Test(system, misuse_within_a_query_is_named)
{
    tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Position, 1, 1));
    tw_each(world, .run = misbehave, .terms = TW_TERMS(TW_READ(Health), TW_HAS(Position)));
    cr_assert_str_eq(trace, "m");
}

static void overreach(tw_chunk *chunk)
{
    tw_world *job_world = chunk->world;
    tw_entity entity = chunk->entities[0];
    cr_assert(tw_get(job_world, entity, Poison) && !tw_world_error(job_world));
    cr_assert(!tw_get(job_world, entity, Health) && tw_world_error(job_world));
    cr_assert(!tw_get_mut(job_world, entity, Poison) && tw_world_error(job_world));
    cr_assert(!tw_entity_set_name(job_world, entity, "x") && tw_world_error(job_world));
    cr_assert(!tw_each(job_world, .run = note, .terms = TW_TERMS(TW_WRITE(Poison))));
    cr_assert(tw_world_error(job_world));
    cr_assert_null(tw_get(job_world, entity, Position));
}

Test(system, parallel_system_touches_only_what_it_declares)
{
    tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Position, 1, 1), TW_WITH(Poison, 1));
    cr_assert_not(tw_system_add(world, overreach, .parallel = 1,
                                .terms = TW_TERMS(TW_WRITE(Health), TW_LOOKUP(Health))));
    expect_error("overreach writes Health, so it cannot look it up");
    tw_system_add(world, overreach, .parallel = 1,
                  .terms = TW_TERMS(TW_WRITE(Health), TW_LOOKUP(Poison)));
    tw_world_step(world);
    expect_error("parallel system overreach needs TW_LOOKUP(Position)");
}

static void peek(tw_chunk *chunk)
{
    cr_assert(tw_has(chunk->world, chunk->entities[0], Health));
    for (int i = 0; i < 2; i++)
        append(tw_get(chunk->world, chunk->entities[0], Health) ? 'y' : 'n');
}

Test(system, right_to_look_up_does_not_pass_to_the_next_parallel_system)
{
    tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Position, 1, 1));
    tw_system_add(world, peek, .parallel = 1,
                  .terms = TW_TERMS(TW_WRITE(Position), TW_LOOKUP(Health)));
    const tw_system blind = { "blind", peek, TW_TERMS(TW_WRITE(Position)), .parallel = 1 };
    tw_system_add_sized(world, &blind, sizeof blind);
    tw_world_step(world);
    cr_assert_str_eq(trace, "yynn");
    expect_error("blind needs TW_LOOKUP(Health)");
}

Test(system, queries_past_the_cache_still_match)
{
    tw_spawn(world, TW_WITH(Health, 1));
    tw_spawn(world, TW_WITH(Health, 1), TW_WITH_TAG(Enemy));
    tw_spawn(world, TW_WITH_TAG(Enemy));
    for (uint32_t variant = 0; variant < 4200; variant++) {
        tw_term terms[14] = { { 0 } };
        for (uint32_t i = 0; i < 13; i++)
            terms[i] =
                (tw_term){ &Health_component, variant >> i & 1 ? TW_TERM_READ : TW_TERM_HAS };
        cr_assert_eq(count_matches(terms, 0), 2);
    }
    cr_assert_not(tw_each(world, .run = note, .terms = TW_TERMS(TW_CHANGED(Health))));
    expect_error("the world has 4096 queries");
}

static void run_in_brackets(void *self, executor_job *job, void *context, uint32_t count)
{
    (void)self;
    append('(');
    executor_run(NULL, job, context, count);
    append(')');
}

Test(system, parallel_systems_run_together_unless_access_or_order_forbids)
{
    tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Position, 1, 1));
    ecs_set_executor(world, &(executor){ .run = run_in_brackets, .workers = 2 });
    add("a", (tw_system){ .parallel = 1, .terms = TW_TERMS(TW_WRITE(Health)) });
    add("b", (tw_system){ .parallel = 1, .terms = TW_TERMS(TW_READ(Position), TW_HAS(Health)) });
    add("c", (tw_system){ .parallel = 1, .terms = TW_TERMS(TW_LOOKUP(Health)) });
    add("d", (tw_system){ .parallel = 1, .terms = TW_TERMS(TW_READ(Health)) });
    add("e", (tw_system){ .parallel = 1, .after = "d" });
    add("f", (tw_system){ 0 });
    tw_world_step(world);
    cr_assert_str_eq(trace, "(ab)(cd)ef");
}

static void breed(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        tw_spawn(chunk->world, TW_WITH_TAG(Enemy));
}

Test(system, parallel_spawns_keep_to_the_limit_together)
{
    tw_world_destroy(world);
    world = fixture_world((tw_world_options){ .max_entities = 1500 });
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), 1000, NULL);
    tw_system_add(world, breed, .parallel = 1, .terms = TW_TERMS(TW_HAS(Health)));
    tw_world_step(world);
    expect_error("limited to 1500");
    cr_assert(ecs_entity_count(world) == 1500 && tw_count(world, Enemy) == 500);
}

static void write_one_chunk(tw_chunk *chunk)
{
    if (ecs_index(chunk->entities[0]) == TW_MAX_CHUNK)
        tw_write(chunk, Health)[0].points++;
}

Test(system, only_chunks_asked_for_writing_count_as_changed)
{
    const tw_term *changed = TW_TERMS(TW_CHANGED(Health));
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), 10000, NULL);
    cr_assert_eq(count_matches(changed, 0), 10000);
    cr_assert_eq(count_matches(changed, 0), 0);
    tw_each(world, .run = write_one_chunk, .terms = TW_TERMS(TW_WRITE(Health)));
    tw_get_mut(world, ecs_entity_at(world, 9999), Health);
    cr_assert_eq(count_matches(changed, 0), TW_MAX_CHUNK + 1);
}
