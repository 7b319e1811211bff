#include "common/base/array.h"
#include "server/ecs/host.h"
#include "tests/ecs/suite.h"

#include <stdio.h>

WORLD_SUITE(entity);

static const tw_component Stranger_component = { TW_TAG(Stranger) };

Test(entity, stale_id_never_reaches_the_next_holder_of_its_index)
{
    tw_entity old = tw_spawn(world, TW_WITH(Health, 1));
    cr_assert_eq(old, (tw_entity)1 << 32);
    cr_assert(tw_despawn(world, old));
    cr_assert_not(tw_alive(world, (tw_entity)2 << 32), "the id to come is not alive yet");
    tw_entity replacement = tw_spawn(world, TW_WITH(Health, 2));
    cr_assert_eq(replacement, (tw_entity)2 << 32);

    cr_assert_not(tw_has(world, old, Health));
    cr_assert_null(tw_get(world, old, Health));
    expect_error("cannot get Health: entity 0 (generation 1) is dead");
    cr_assert_not(tw_set(world, old, Health, 3));
    expect_error("cannot set Health");
    cr_assert_not(tw_remove(world, old, Health));
    expect_error("cannot remove Health");
    cr_assert_not(tw_despawn(world, old));
    expect_error("is dead");
    cr_assert_not(tw_add(world, 0, Enemy));
    expect_error("the entity is null");
    cr_assert_eq(tw_get(world, replacement, Health)->points, 2);
}

Test(entity, index_that_runs_out_of_generations_is_retired)
{
    tw_entity last = (tw_entity)UINT32_MAX << 32;
    cr_assert(ecs_restore_id(world, last, true));
    cr_assert(tw_despawn(world, last));
    for (uint32_t i = 1; i <= 100; i++)
        cr_assert_eq(ecs_index(tw_entity_spawn(world, NULL)), i);
    cr_assert_not(tw_alive(world, 0));
}

Test(entity, unknown_and_repeated_components_are_named)
{
    cr_assert_not(tw_spawn(world, TW_WITH_TAG(Stranger)));
    expect_error("Stranger: it is not among the world's components");
    cr_assert_not(tw_spawn(world, TW_WITH(Health, 1), TW_WITH(Health, 2)));
    expect_error("Health twice");
    cr_assert_not(tw_component_add(world, tw_entity_spawn(world, NULL), NULL));
    expect_error("without its description");
    cr_assert_eq(ecs_entity_count(world), 1);
}

Test(entity, bulk_spawn_gives_each_its_own_values_and_reuses_free_ids)
{
    enum { COUNT = 3000 };
    static Health healths[COUNT];
    static tw_entity spawned[COUNT];
    for (int32_t i = 0; i < COUNT; i++)
        healths[i].points = i;
    tw_despawn(world, tw_spawn(world, TW_WITH_TAG(Enemy)));

    cr_assert(tw_spawn_many(world,
                            TW_PARTS({ &Health_component, healths }, { &Poison_component, healths },
                                     TW_WITH_TAG(Position)),
                            COUNT, spawned));
    cr_assert_eq(ecs_index_bound(world), COUNT);
    for (int32_t i = 0; i < COUNT; i++) {
        cr_assert_eq(tw_get(world, spawned[i], Health)->points, i);
        cr_assert_eq(tw_get(world, spawned[i], Poison)->points, i);
        cr_assert_eq(tw_get(world, spawned[i], Position)->y, 0);
    }
}

Test(entity, last_survivor_of_a_bulk_spawn_is_the_single_holder)
{
    enum { COUNT = 2 * TW_MAX_CHUNK + 3, SURVIVOR = 1500 };
    static tw_entity spawned[COUNT];
    tw_entity early = tw_entity_spawn(world, NULL);
    tw_despawn(world, tw_entity_spawn(world, NULL));
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Enemy)), COUNT, spawned);
    tw_despawn(world, early);
    for (uint32_t i = 0; i < COUNT; i++)
        if (i != SURVIVOR)
            tw_despawn(world, spawned[i]);
    cr_assert_eq(tw_single(world, Enemy), spawned[SURVIVOR]);
}

static void count_notice(const tw_notice *notice)
{
    ++*(int *)notice->context;
}

/* Leaves a free row in the table, so that the next such spawn uses the spawn cache. */
static void spawn_and_despawn_a_pair(void)
{
    tw_entity spawned[2];
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health), TW_WITH_TAG(Enemy)), 2, spawned);
    tw_despawn(world, spawned[0]);
    tw_despawn(world, spawned[1]);
}

Test(entity, spawn_like_the_last_is_observed_and_counts_as_a_change)
{
    int adds = 0;
    int sets = 0;
    const tw_term *changed = TW_TERMS(TW_CHANGED(Health));
    spawn_and_despawn_a_pair();
    count_matches(changed, 0);
    tw_observe(world, .component = &Enemy_component, .on_add = count_notice, .context = &adds);
    tw_observe(world, .component = &Health_component, .on_set = count_notice, .context = &sets);

    tw_entity given = tw_spawn(world, TW_WITH(Health, 5), TW_WITH_TAG(Enemy));
    cr_assert_eq(tw_single(world, Enemy), given);
    tw_entity zeroed = tw_spawn(world, TW_WITH_TAG(Health), TW_WITH_TAG(Enemy));
    cr_assert(adds == 2 && sets == 1 && count_matches(changed, 0) == 2);
    cr_assert_eq(tw_get(world, given, Health)->points, 5);
    cr_assert_eq(tw_get(world, zeroed, Health)->points, 0);
}

Test(entity, spawn_nearly_like_the_last_gets_its_own_components)
{
    spawn_and_despawn_a_pair();
    cr_assert_not(tw_has(world, tw_spawn(world, TW_WITH(Health, 1)), Enemy));
    spawn_and_despawn_a_pair();
    tw_entity more = tw_spawn(world, TW_WITH(Health, 1), TW_WITH_TAG(Enemy), TW_WITH(Poison, 2));
    cr_assert_eq(tw_get(world, more, Poison)->points, 2);
}

Test(entity, spawn_like_the_last_works_after_its_table_is_reclaimed)
{
    spawn_and_despawn_a_pair();
    for (int tick = 0; tick < 512; tick++)
        tw_world_step(world);
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 3), TW_WITH_TAG(Enemy));
    cr_assert_eq(tw_get(world, entity, Health)->points, 3);
}

Test(entity, values_of_every_small_size_survive_a_move)
{
    for (uint32_t size = 1; size <= 40; size++) {
        tw_component blob = { TW_TAG(Blob) };
        blob.size = size;
        const tw_component *const components[] = { &blob, &Enemy_component, NULL };
        tw_world *own = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
        const char *text = "Each of the three takes its own stretch of these bytes";
        tw_entity entities[3];
        for (int i = 0; i < 3; i++)
            entities[i] = tw_spawn(own, { &blob, text + i });
        tw_add(own, entities[0], Enemy);
        for (int i = 0; i < 3; i++)
            cr_assert_arr_eq(tw_component_get(own, entities[i], &blob), text + i, size);
        tw_world_destroy(own);
    }
}

static size_t bytes_of_last_table(void)
{
    ecs_table_report report;
    size_t bytes = 0;
    for (uint32_t cursor = 0; ecs_report_table(world, &cursor, &report);)
        bytes = report.bytes;
    return bytes;
}

Test(entity, tags_take_no_space)
{
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health)), 1000, NULL);
    size_t untagged = bytes_of_last_table();
    tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Health), TW_WITH_TAG(Enemy)), 1000, NULL);
    cr_assert_geq(untagged, 1000 * sizeof(Health));
    cr_assert_eq(bytes_of_last_table(), untagged);
}

Test(entity, value_may_come_from_the_storage_that_grows_to_take_it)
{
    tw_entity first = tw_spawn(world, TW_WITH(Health, 7), TW_WITH(Poison, 8));
    for (int i = 0; i < 100; i++) {
        tw_entity copy = tw_spawn(world, { &Health_component, tw_get(world, first, Health) },
                                  { &Poison_component, tw_get(world, first, Poison) });
        cr_assert_eq(tw_get(world, copy, Health)->points, 7);
        cr_assert_eq(tw_get(world, copy, Poison)->points, 8);
    }
}

Test(entity, limit_on_entities_is_a_refusal)
{
    tw_world_destroy(world);
    world = fixture_world((tw_world_options){ .max_entities = 3 });
    cr_assert_not(tw_spawn_many(world, NULL, UINT32_MAX, NULL));
    expect_error("limited to 3 entities");
    cr_assert(tw_spawn_many(world, NULL, 3, NULL));
    cr_assert_not(tw_spawn(world, TW_WITH_TAG(Enemy)));
    expect_error("limited to 3 entities");
}

Test(entity, singleton_needs_exactly_one_holder)
{
    cr_assert_null(tw_singleton(world, Health));
    expect_error("Health is no singleton: 0 entities");
    tw_spawn(world, TW_WITH_TAG(Enemy));
    tw_entity holder = tw_spawn(world, TW_WITH(Health, 1));
    tw_singleton_mut(world, Health)->points++;
    cr_assert_eq(tw_get(world, holder, Health)->points, 2);
    tw_spawn(world, TW_WITH(Health, 1));
    cr_assert_null(tw_singleton_mut(world, Health));
    expect_error("2 entities");
}

Test(entity, names_are_unique_and_end_with_their_entity)
{
    tw_entity entities[200];
    char name[16];
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "n\xc3\xa9 %d", i);
        entities[i] = tw_entity_spawn(world, NULL);
        cr_assert(tw_entity_set_name(world, entities[i], name));
    }
    for (int i = 0; i < 200; i += 2)
        tw_despawn(world, entities[i]);
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "n\xc3\xa9 %d", i);
        cr_assert_eq(tw_entity_find(world, name), i % 2 ? entities[i] : 0);
    }
    cr_assert_null(tw_entity_name(world, tw_entity_spawn(world, NULL)));
    cr_assert_not(tw_entity_set_name(world, entities[1], name));
    expect_error("entity 199 is named");
    cr_assert_not(tw_entity_set_name(world, entities[1], "\xff"));
    expect_error("UTF-8");
    cr_assert(tw_entity_set_name(world, entities[199], "boss"));
    cr_assert(tw_entity_set_name(world, entities[1], name));
    cr_assert_str_eq(tw_entity_name(world, entities[199]), "boss");
    cr_assert(tw_entity_set_name(world, entities[199], NULL));
    cr_assert_not(tw_entity_find(world, "boss"));
}

Test(entity, reflection_reaches_fields_by_name_and_counts_as_a_set)
{
    int sets = 0;
    tw_entity entity = tw_spawn(world, TW_WITH(Position, 1, 2), TW_WITH_TAG(Stunned));
    tw_observe(world, .component = &Position_component, .on_set = count_notice, .context = &sets);
    const tw_term *changed = TW_TERMS(TW_CHANGED(Position));
    count_matches(changed, 0);

    tw_value value = { TW_I64, .as.integer = 5 };
    cr_assert(tw_entity_set_field(world, entity, "Position.y", &value));
    cr_assert(tw_entity_get_field(world, entity, "Position.y", &value));
    cr_assert(value.type == TW_F64 && value.as.number == 5);
    cr_assert(sets == 1 && count_matches(changed, 0) == 1);

    cr_assert_not(tw_entity_get_field(world, entity, "Pos.y", &value));
    expect_error("Pos.y: there is no such component");
    cr_assert_not(tw_entity_get_field(world, entity, "Health.points", &value));
    expect_error("has no Health");
    cr_assert_not(tw_entity_set_field(world, entity, "Position", &value));
    expect_error("no such field");
    cr_assert_not(tw_entity_set_field(world, entity, "Position.x", &(tw_value){ .type = TW_BOOL }));
    expect_error("cannot hold");

    const tw_component *listed[2];
    cr_assert_eq(tw_entity_components(world, entity, listed, 2), 2);
    cr_assert(listed[0] == tw_component_find(world, "Position") && listed[1] == &Stunned_component);
    cr_assert_eq(tw_relation_find(world, "ChildOf"), &tw_child_of);
}

Test(entity, world_takes_the_most_components_and_refuses_one_more_or_a_namesake)
{
    static char names[TW_MAX_COMPONENTS + 1][16];
    static tw_component many[TW_MAX_COMPONENTS + 1];
    static const tw_component *list[TW_MAX_COMPONENTS + 2];
    for (int i = 0; i <= TW_MAX_COMPONENTS; i++) {
        snprintf(names[i], sizeof names[i], "c%d", i);
        many[i] = Health_component;
        many[i].name = names[i];
        list[i] = &many[i];
    }
    char message[100];
    tw_world_options options = { .components = list };
    cr_assert_null(tw_world_create(&options, message, sizeof message));
    cr_assert_str_eq(message, "a world holds at most 4096 components");

    list[TW_MAX_COMPONENTS] = NULL;
    tw_world *large = tw_world_create(&options, NULL, 0);
    tw_entity entity = tw_entity_spawn(large, NULL);
    for (int32_t i = 0; i < TW_MAX_COMPONENTS; i += 13)
        tw_component_set(large, entity, tw_component_find(large, names[i]), &i);
    for (int32_t i = 0; i < TW_MAX_COMPONENTS; i += 13)
        cr_assert_eq(*(const int32_t *)tw_component_get(large, entity, &many[i]), i);
    tw_world_destroy(large);

    many[9].name = "c3";
    cr_assert_null(tw_world_create(&options, message, sizeof message));
    cr_assert_str_eq(message, "two components are named c3");
    options.components = TW_COMPONENTS(&many[0], &many[0]);
    cr_assert_null(tw_world_create(&options, message, sizeof message));
    cr_assert_str_eq(message, "c0 is listed twice");
}

Test(entity, restored_world_has_the_same_hash_and_stale_ids_stay_stale)
{
    tw_entity stale = tw_spawn(world, TW_WITH_TAG(Enemy));
    tw_entity parent = tw_spawn(world, TW_WITH(Health, 4));
    tw_entity child = tw_entity_spawn(world, NULL);
    tw_set_parent(world, child, parent);
    tw_despawn(world, stale);
    tw_random(world);
    tw_world_step(world);

    tw_world *copy = fixture_world((tw_world_options){ 0 });
    for (uint32_t i = 0; i < ecs_index_bound(world); i++)
        cr_assert(ecs_restore_id(copy, ecs_id_at(world, i), ecs_entity_at(world, i)));
    ecs_restore_progress(copy, tw_world_tick(world), ecs_random_state(world));
    tw_set(copy, parent, Health, 4);
    cr_assert_neq(tw_world_hash(copy), tw_world_hash(world));
    tw_set_parent(copy, child, parent);
    cr_assert_eq(tw_world_hash(copy), tw_world_hash(world));
    tw_set(copy, parent, Health, 5);
    cr_assert_neq(tw_world_hash(copy), tw_world_hash(world));
    cr_assert_eq(tw_entity_spawn(copy, NULL), tw_entity_spawn(world, NULL));
    cr_assert_not(tw_alive(copy, stale));
    cr_assert_not(ecs_restore_id(copy, stale, true));
    tw_world_destroy(copy);
}

static void keep_last(void *context, const char *message)
{
    snprintf(context, 32, "%s", message);
}

Test(entity, sink_receives_every_error_and_the_world_keeps_the_first)
{
    char last[32];
    ecs_set_error_sink(world, keep_last, last);
    tw_fail(world, "first");
    tw_fail(world, "100%s\nsecond");
    cr_assert_str_eq(last, "100%s?second");
    expect_error("first");
}
