/* What a game has no place for is retained, and comes back when it has one again. */
#include "common/base/random.h"
#include "server/saves/retained.h"
#include "server/saves/retained_items.h"
#include "tests/saves/sample.h"
#include "tests/support/await.h"

#include <stdio.h>

static tw_world *world;
static tw_entity ann;
static error problem;

static void begin(void)
{
    world = sample_world();
    ann = tw_entity_find(world, "ann");
}

static void finish(void)
{
    tw_world_destroy(world);
}

TestSuite(retained, .init = begin, .fini = finish);

/* Takes ownership of both. */
static bool replace_world(save_bytes bytes, tw_world *successor)
{
    save opened;
    cr_assert_not_null(successor, "%s", problem.text);
    cr_assert_eq(save_open(&opened, &bytes, &problem), SAVE_VALID, "%s", problem.text);
    tw_world_destroy(world);
    world = successor;
    warnings[0] = '\0';
    bool restored = save_restore(&opened, world, listener, &problem);
    save_close(&opened);
    return restored;
}

static void move_to(tw_world *successor)
{
    cr_assert(replace_world(sample_capture(world), successor), "%s", problem.text);
}

static tw_world *world_of(const tw_component *const *components, const tw_relation *relation)
{
    tw_world_options options = { .components = components,
                                 .relations = (const tw_relation *[]){ relation, NULL } };
    return tw_world_create(&options, problem.text, sizeof problem.text);
}

/* A Hero with just this field, and nothing else of the sample. It lasts for the whole test. */
static const tw_component *move_to_hero_of(tw_field field)
{
    static tw_field fields[4];
    static tw_component heroes[4];
    static size_t count;
    cr_assert_lt(count, COUNT_OF(heroes));
    fields[count] = field;
    heroes[count] = (tw_component){ TW_DESCRIBE_("Hero", &fields[count], 1, field.size, 1) };
    move_to(world_of(TW_COMPONENTS(&heroes[count]), NULL));
    return &heroes[count++];
}

static const tw_field HEALTH = { "health", .type = TW_I16, .size = 2 };

static void append_item(void *text, const retained_item *item)
{
    sprintf((char *)text + strlen(text), "%s%s=%u ", item->name, item->superseded ? "!" : "",
            item->count);
}

static const char *listed(tw_entity entity)
{
    static char text[1024];
    text[0] = '\0';
    retained_list(world, entity, append_item, text);
    return text;
}

static void expect_the_sample_back(void)
{
    move_to(sample_empty());
    tw_world *original = sample_world();
    cr_assert_eq(tw_world_hash(world), tw_world_hash(original));
    cr_assert_eq(tw_get(world, ann, Hero)->secret, 77);
    cr_assert(tw_has(world, ann, Cursed) && tw_singleton(world, Weather)->wind == 2.5);
    cr_assert(tw_pair_has(world, ann, &Likes, tw_get(world, ann, Hero)->rival));
    cr_assert_str_empty(listed(0));
    cr_assert_str_empty(warnings);
    tw_world_destroy(original);
}

static uint64_t format_version(void)
{
    save opened;
    save_bytes bytes = sample_capture(world);
    uint64_t version = 0;
    cr_assert_eq(save_open(&opened, &bytes, &problem), SAVE_VALID);
    control_get_number(&opened.parsed.root, "version", UINT64_MAX, &version);
    save_close(&opened);
    return version;
}

Test(retained, components_tags_singletons_and_pairs_outlast_several_saves)
{
    for (int i = 0; i < 3; i++) {
        move_to(world_of(NULL, NULL));
        cr_assert_str_eq(listed(0), "Hero=2 Weather=1 Cursed=1 Likes=2 ");
        assert_contains(warnings, "no place for Hero, so it is retained for 2 entities\n");
    }
    cr_assert_str_eq(listed(ann), "Hero=1 Cursed=1 Likes=2 ");
    expect_the_sample_back();
}

Test(retained, fields_and_undescribed_bytes_are_gathered_from_every_layout)
{
    move_to_hero_of(HEALTH);
    assert_contains(listed(0), "Hero.title=2 Hero.brave=1 Hero.speed=1 Hero.rival=2 "
                               "Hero.facing=1 Hero.bag=1 Hero:bytes=1 ");
    move_to_hero_of((tw_field){ "helth", .type = TW_I16, .size = 2 });
    move_to(world_of(NULL, NULL));
    expect_the_sample_back();
}

Test(retained, only_a_world_that_retains_something_is_saved_as_version_2)
{
    cr_assert_eq(format_version(), 1);
    move_to_hero_of(HEALTH);
    cr_assert_eq(format_version(), 2);
    cr_assert(retained_discard(world, NULL));
    cr_assert_eq(format_version(), 1);
}

/* It is the sample, saved by a game whose Hero had only its health. */
Test(retained, a_version_2_file_still_loads)
{
    move_to_hero_of(HEALTH);
    cr_assert(replace_world(sample_read("version_2.save"), sample_empty()), "%s", problem.text);
    expect_the_sample_back();
}

Test(retained, a_value_that_does_not_fit_a_later_field_waits_for_one_that_it_fits)
{
    move_to_hero_of((tw_field){ "mana", .type = TW_I16, .size = 2 });
    move_to_hero_of((tw_field){ "health", .type = TW_STRING, .size = 8 });
    assert_contains(listed(0), "Hero.health=1");
    move_to_hero_of((tw_field){ "health", .type = TW_I8, .size = 1 });
    assert_contains(listed(0), "Hero.health=1");
    expect_the_sample_back();
}

Test(retained, a_forgotten_was_can_be_added_later)
{
    move_to_hero_of((tw_field){ "life", .type = TW_I32, .size = 4 });
    move_to_hero_of((tw_field){ "life", .type = TW_I32, .size = 4, .was = "health" });
    tw_value life;
    cr_assert(tw_entity_get_field(world, ann, "Hero.life", &life) && life.as.integer == -300);
}

Test(retained, a_newer_value_wins_and_the_old_one_never_comes_back)
{
    const tw_component *hero = move_to_hero_of((tw_field){ "life", .type = TW_I16, .size = 2 });
    tw_component_set(world, ann, hero, &(int16_t){ 9 });
    hero = move_to_hero_of((tw_field){ "health", .type = TW_I16, .size = 2, .was = "life" });
    cr_assert_eq(*(const int16_t *)tw_component_get(world, ann, hero), 9);
    assert_contains(listed(0), "Hero.health!=1");

    tw_component_set(world, ann, hero, &(int16_t){ 0 });
    move_to(sample_empty());
    cr_assert_eq(tw_get(world, ann, Hero)->health, 0);
    cr_assert_str_eq(listed(0), "Hero.health!=1 ");
}

Test(retained, a_component_that_was_transient_for_a_while_comes_back)
{
    static tw_component transient;
    transient = Hero_component;
    transient.transient = 1;
    move_to(world_of(TW_COMPONENTS(&transient), NULL));
    cr_assert_not(tw_component_has(world, ann, &transient));
    expect_the_sample_back();
}

Test(retained, pairs_that_an_exclusive_relation_has_no_room_for_come_back)
{
    static const tw_relation only = { TW_RELATION(Likes), .exclusive = 1 };
    for (int i = 0; i < 2; i++) {
        move_to(world_of(NULL, &only));
        cr_assert_eq(tw_pair_targets(world, ann, &only, NULL, 0), 1);
        assert_contains(listed(0), "Likes!=1");
    }
    move_to(sample_empty());
    cr_assert_eq(tw_pair_targets(world, ann, &Likes, NULL, 0), 2);
}

Test(retained, discarding_takes_only_what_is_named)
{
    move_to_hero_of(HEALTH);
    cr_assert_not(retained_discard(world, "Hero.health") || retained_discard(world, "Her"));
    const char *const names[] = { "Hero.speed", "Hero:bytes", "Weather", "Likes" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert(retained_discard(world, names[i]) && !retained_discard(world, names[i]));

    move_to(sample_empty());
    const Hero *hero = tw_get(world, ann, Hero);
    cr_assert(hero->speed == 0 && !hero->secret && !tw_component_count(world, &Weather_component));
    cr_assert_eq(tw_pair_targets(world, ann, &Likes, NULL, 0), 0);
    cr_assert(hero->health == -300 && hero->bag[2].count == 6 && tw_has(world, ann, Cursed));
}

/* Each layout has one field, with a name of its own. */
static bool move_to_layout(uint32_t number)
{
    static char names[2][16];
    static tw_field fields[2];
    static tw_component layouts[2];
    uint32_t at = number % 2;
    snprintf(names[at], sizeof names[at], "f%u", number);
    fields[at] = (tw_field){ names[at], .type = TW_U8, .size = 1 };
    layouts[at] = (tw_component){ TW_DESCRIBE_("Hero", &fields[at], 1, 1, 1) };
    return replace_world(sample_capture(world), world_of(TW_COMPONENTS(&layouts[at]), NULL)) &&
           tw_component_set(world, ann, &layouts[at], &(uint8_t){ 1 });
}

Test(retained, past_the_limit_on_layouts_a_restore_is_refused)
{
    cr_assert(move_to_layout(0) && retained_discard(world, NULL) && move_to_layout(1));
    const retained_data *data = retained_of(world);
    const tw_component *layout = data->components.items[0]->layout;
    while (data->components.count < RETAINED_MAX_LAYOUTS - 1)
        cr_assert(retained_add_row(retained_add_component(world, layout, NULL), ann, "\1"));
    cr_assert(move_to_layout(2), "%s", problem.text);
    assert_contains(warnings, "4080 more items are retained");
    cr_assert_not(move_to_layout(3));
    assert_contains(problem.text, "more than 4096 layouts");
}

Test(retained, past_the_limit_on_relations_a_restore_is_refused)
{
    for (uint32_t i = 0; i < RETAINED_MAX_RELATIONS; i++) {
        retained_relation *knew = retained_add_relation(world, "Knew");
        cr_assert(array_push(&knew->pairs, (retained_pair){ ann, ann }));
    }
    move_to(sample_empty());
    cr_assert_not(replace_world(sample_capture(world), world_of(NULL, NULL)));
    assert_contains(problem.text, "more than 1024 relations");
}

/* Against a model: a game that describes a random part of Box at each reload, and plays. */

enum { FIELDS = 3, ELEMENTS = 3, ENTITIES = 6 };

typedef struct box_layout {
    tw_field fields[FIELDS];
    tw_component description;
} box_layout;

typedef struct model_entity {
    tw_entity id;
    bool has_box;
    int64_t values[FIELDS][ELEMENTS];
} model_entity;

static const char *const FIELD_NAMES[FIELDS] = { "a", "b", "c" };

/* A field may be missing or short, and of either of two types. */
static void describe_box(box_layout *self, uint64_t *random)
{
    uint32_t count = 0, size = 0;
    for (uint32_t i = 0; i < FIELDS; i++) {
        uint32_t length = random_below(random, ELEMENTS + 1), is_wide = random_below(random, 2);
        if (!length)
            continue;
        self->fields[count++] = (tw_field){ FIELD_NAMES[i], .type = is_wide ? TW_I64 : TW_I32,
                                            .offset = size, .size = length * (is_wide ? 8 : 4) };
        size += (length * (is_wide ? 8 : 4) + 7) / 8 * 8;
    }
    self->description = (tw_component){ TW_DESCRIBE_("Box", self->fields, count, size, 8) };
}

/* Compares each element that the layout has, and then changes some. */
static void check_and_edit(model_entity *model, const tw_component *box, uint64_t *random)
{
    for (uint32_t i = 0; i < box->field_count; i++) {
        const tw_field *field = &box->fields[i];
        uint32_t length = field->size / (field->type == TW_I64 ? 8 : 4);
        for (uint32_t at = 0; at < length; at++) {
            char path[32];
            snprintf(path, sizeof path, length > 1 ? "Box.%s[%u]" : "Box.%s", field->name, at);
            int64_t *expected = &model->values[*field->name - 'a'][at];
            tw_value value;
            cr_assert(tw_entity_get_field(world, model->id, path, &value), "%s", path);
            cr_assert_eq(value.as.integer, *expected, "%s", path);
            if (random_below(random, 2))
                value.as.integer = *expected = random_below(random, 4);
            cr_assert(tw_entity_set_field(world, model->id, path, &value));
        }
    }
}

static void play(model_entity *model, const tw_component *box, uint64_t *random)
{
    if (box && model->id)
        cr_assert_eq(tw_component_has(world, model->id, box), model->has_box);
    uint32_t choice = random_below(random, 12);
    if (!model->id || choice == 0) {
        if (model->id)
            tw_despawn(world, model->id);
        *model = (model_entity){ .id = tw_entity_spawn(world, NULL) };
    } else if (box && model->has_box && choice == 1) {
        tw_component_remove(world, model->id, box);
        *model = (model_entity){ .id = model->id };
    }
    if (box && !model->has_box && random_below(random, 2))
        model->has_box = tw_component_add(world, model->id, box);
    if (box && model->has_box)
        check_and_edit(model, box, random);
}

Test(retained, any_series_of_layouts_gives_each_value_as_it_was_last_set)
{
    static box_layout layouts[2];
    model_entity models[ENTITIES] = { 0 };
    uint64_t random = 1;
    for (uint32_t round = 0; round < 500; round++) {
        describe_box(&layouts[round % 2], &random);
        const tw_component *box = random_below(&random, 5) ? &layouts[round % 2].description : NULL;
        move_to(world_of(TW_COMPONENTS(box), NULL));
        for (uint32_t i = 0; i < ENTITIES; i++)
            play(&models[i], box, &random);
        cr_assert_leq(retained_of(world)->components.count, 3 + ENTITIES * FIELDS * ELEMENTS);
    }
}
