#include "common/base/random.h"
#include "tests/saves/sample.h"
#include "tests/support/await.h"

static save opened;
static error problem;

static tw_world *restored_from(save_bytes bytes)
{
    tw_world *world = sample_empty();
    cr_assert_eq(save_open(&opened, &bytes, &problem), SAVE_VALID, "%s", problem.text);
    cr_assert(save_restore(&opened, world, listener, &problem), "%s", problem.text);
    cr_assert(strcmp(opened.label.game, "sample") == 0 && opened.label.kept);
    cr_assert_str_eq(opened.label.settings[0], "map=dunes");
    cr_assert_null(opened.label.settings[1]);
    cr_assert_str_empty(warnings);
    save_close(&opened);
    return world;
}

static void expect_sample(tw_world *world)
{
    tw_world *original = sample_world();
    cr_assert_eq(tw_world_hash(world), tw_world_hash(original));
    cr_assert_eq(tw_world_tick(world), 3);
    cr_assert_eq(tw_random(world), tw_random(original));
    cr_assert_eq(tw_singleton(world, Weather)->wind, 2.5);

    tw_entity ann = tw_entity_find(world, "ann"), liked[2];
    const Hero *hero = tw_get(world, ann, Hero);
    cr_assert(hero->secret == 77 && hero->bag[1].kind == 300);
    cr_assert_eq(tw_parent(world, hero->rival), ann);
    cr_assert_eq(tw_pair_targets(world, ann, &Likes, liked, 2), 2);
    cr_assert_eq(liked[0], hero->rival, "pairs keep their order");

    tw_entity gone = tw_get(world, hero->rival, Hero)->rival;
    cr_assert_eq(tw_entity_spawn(world, NULL), tw_entity_spawn(original, NULL));
    cr_assert_not(tw_alive(world, gone), "a dead id stays dead when its index is used again");
    tw_world_destroy(original);
    tw_world_destroy(world);
}

static save_bytes sample_bytes(void)
{
    tw_world *world = sample_world();
    save_bytes bytes = sample_capture(world);
    tw_world_destroy(world);
    return bytes;
}

Test(format, a_world_is_restored_completely)
{
    expect_sample(restored_from(sample_bytes()));
}

Test(format, a_version_1_file_still_loads)
{
    expect_sample(restored_from(sample_read("version_1.save")));
}

Test(format, an_empty_world_and_one_of_many_chunks_are_restored)
{
    for (int count = 0; count <= 5000; count += 5000) {
        tw_world *world = sample_empty();
        for (int i = 0; i < count; i++) {
            tw_entity entity = tw_spawn(world, TW_WITH(Hero, .health = (int16_t)i));
            if (i % 3)
                tw_set(world, entity, Weather, i);
            if (i % 7 == 0)
                tw_add(world, entity, Cursed);
        }
        tw_world *copy = restored_from(sample_capture(world));
        cr_assert_eq(tw_world_hash(copy), tw_world_hash(world));
        tw_world_destroy(copy);
        tw_world_destroy(world);
    }
}

Test(format, a_transient_component_is_left_out_and_its_entity_stays)
{
    tw_world *world = sample_empty();
    tw_entity entity = tw_spawn(world, TW_WITH(Cache, &problem));
    tw_world *copy = restored_from(sample_capture(world));
    cr_assert(tw_alive(copy, entity) && !tw_has(copy, entity, Cache));
    tw_world_destroy(copy);
    tw_world_destroy(world);
}

static save_bytes copy_prefix(const save_bytes *bytes, uint32_t count)
{
    save_bytes copy = { malloc(count + 1), count, count + 1 };
    memcpy(copy.items, bytes->items, count);
    return copy;
}

Test(format, every_truncation_and_every_changed_byte_is_noticed)
{
    save_bytes bytes = sample_bytes();
    for (uint32_t at = 0; at < bytes.count; at++) {
        save_bytes cut = copy_prefix(&bytes, at), changed = copy_prefix(&bytes, bytes.count);
        changed.items[at] ^= (uint8_t)(1 << at % 8);
        cr_assert_eq(save_open(&opened, &cut, &problem), SAVE_DAMAGED, "cut at %u", at);
        cr_assert_neq(save_open(&opened, &changed, &problem), SAVE_VALID, "changed at %u", at);
    }
    array_free(&bytes);
}

Test(format, corrupt_data_with_a_correct_checksum_is_refused_or_loads_safely)
{
    save_bytes bytes = sample_bytes();
    uint64_t random = 1;
    uint32_t refused = 0, loaded = 0;
    for (int round = 0; round < 3000; round++) {
        save_bytes changed = copy_prefix(&bytes, bytes.count);
        changed.items[random_below(&random, bytes.count)] = (uint8_t)random_next(&random);
        save_finish(&changed);
        if (save_open(&opened, &changed, &problem) != SAVE_VALID) {
            refused++;
            continue;
        }
        tw_world *world = sample_empty();
        loaded += save_restore(&opened, world, (save_listener){ 0 }, &problem);
        tw_world_destroy(world);
        save_close(&opened);
    }
    cr_assert(refused > 300 && loaded > 300, "%u refused, %u loaded", refused, loaded);
    array_free(&bytes);
}
