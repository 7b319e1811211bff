#include "tests/saves/sample.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <stdio.h>

static const tw_field item[] = { { TW_FIELD(Item, kind) }, { TW_FIELD(Item, count) } };
static const tw_component Item_component = { TW_COMPONENT(Item, item) };

static const tw_field hero[] = {
    { TW_FIELD(Hero, title) },
    { TW_FIELD(Hero, health) },
    { TW_FIELD(Hero, brave) },
    { TW_FIELD(Hero, speed) },
    { TW_FIELD(Hero, rival), .as = TW_ENTITY },
    { TW_FIELD(Hero, facing) },
    { TW_FIELD_OF(Hero, bag, Item) },
};
const tw_component Hero_component = { TW_COMPONENT(Hero, hero) };
const tw_component Weather_component = { TW_OPAQUE(Weather), .storage = TW_SPARSE };
const tw_component Cache_component = { TW_OPAQUE(Cache), .transient = 1 };
const tw_component Cursed_component = { TW_TAG(Cursed) };
const tw_relation Likes = { TW_RELATION(Likes), .fragmenting = 1 };

tw_world *sample_empty(void)
{
    static const tw_component *const components[] = { &Hero_component, &Weather_component,
                                                      &Cache_component, &Cursed_component, NULL };
    static const tw_relation *const relations[] = { &Likes, NULL };
    tw_world_options options = { .components = components, .relations = relations, .seed = 5 };
    return tw_world_create(&options, NULL, 0);
}

tw_world *sample_world(void)
{
    tw_world *world = sample_empty();
    tw_despawn(world, tw_entity_spawn(world, NULL));
    tw_entity weather = tw_spawn(world, TW_WITH(Weather, .wind = 2.5));
    tw_entity gone = tw_entity_spawn(world, NULL);
    tw_entity bob = tw_spawn(world, TW_WITH(Hero, .title = "bob", .rival = gone));
    tw_entity ann = tw_spawn(world, TW_WITH_TAG(Cursed),
                             TW_WITH(Hero, .title = "the bold", .health = -300, .brave = true,
                                     .speed = 1.5F, .rival = bob, .facing = { .w = 1 },
                                     .bag = { { 1, 2 }, { 300, 4 }, { 5, 6 } }, .secret = 77));
    tw_despawn(world, gone);
    tw_entity_set_name(world, ann, "ann");
    tw_set_parent(world, bob, ann);
    tw_pair_add(world, ann, &Likes, bob);
    tw_pair_add(world, ann, &Likes, weather);
    tw_random(world);
    for (int i = 0; i < 3; i++)
        tw_world_step(world);
    cr_assert_null(tw_world_error(world));
    return world;
}

save_bytes sample_capture(tw_world *world)
{
    static const char *const settings[] = { "map=dunes", NULL };
    save_bytes bytes = { 0 };
    error problem;
    cr_assert(
        save_capture(world, &(save_label){ "sample", settings, .kept = true }, &bytes, &problem));
    save_finish(&bytes);
    return bytes;
}

save_bytes sample_read(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", FIXTURES_FOLDER, name);
    save_bytes bytes = { 0 };
    cr_assert(array_reserve(&bytes, 4096));
    bytes.count = (uint32_t)file_read(path, bytes.items, 4096);
    return bytes;
}

char warnings[2048];

static void add_warning(void *context, const char *line)
{
    (void)context;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", line);
}

const save_listener listener = { .warn = add_warning };
