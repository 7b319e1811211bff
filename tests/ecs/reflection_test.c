/* Every type of field, reached by name through an entity and checked against the struct itself. */
#include "common/base/array.h"
#include "tests/ecs/suite.h"

typedef struct {
    uint16_t count;
} Item;

typedef struct {
    bool flag;
    int8_t tiny;
    int64_t debt;
    uint64_t wealth;
    float single, heading;
    double precise;
    tw_quat rotation;
    tw_entity friend;
    char title[8];
    int32_t scores[3];
    Item items[2];
} Sample;

static const tw_field item_fields[] = { { TW_FIELD(Item, count) } };
static const tw_component Item_component = { TW_COMPONENT(Item, item_fields) };
static const tw_field sample_fields[] = {
    { TW_FIELD(Sample, flag) },
    { TW_FIELD(Sample, tiny) },
    { TW_FIELD(Sample, debt) },
    { TW_FIELD(Sample, wealth) },
    { TW_FIELD(Sample, single) },
    { TW_FIELD(Sample, heading), .as = TW_ANGLE },
    { TW_FIELD(Sample, precise) },
    { TW_FIELD(Sample, rotation) },
    { TW_FIELD(Sample, friend), .as = TW_ENTITY },
    { TW_FIELD(Sample, title) },
    { TW_FIELD(Sample, scores) },
    { TW_FIELD_OF(Sample, items, Item) },
};
static const tw_component Sample_component = { TW_COMPONENT(Sample, sample_fields) };

static const struct {
    const char *path;
    tw_value value;
} settings[] = {
    { "Sample.flag", { TW_BOOL, .as.boolean = true } },
    { "Sample.tiny", { TW_I64, .as.integer = -128 } },
    { "Sample.debt", { TW_I64, .as.integer = INT64_MIN } },
    { "Sample.wealth", { TW_U64, .as.natural = UINT64_MAX } },
    { "Sample.single", { TW_F64, .as.number = 0.5 } },
    { "Sample.heading", { TW_F64, .as.number = 1.5 } },
    { "Sample.precise", { TW_F64, .as.number = 0.1 } },
    { "Sample.rotation", { TW_QUAT, .as.quat = { 0, 1, 0, 0 } } },
    { "Sample.friend", { TW_U64, .as.natural = 0x500000007 } },
    { "Sample.title", { TW_STRING, .as.text = "Zo\xc3\xab" } },
    { "Sample.scores[2]", { TW_I64, .as.integer = 9 } },
    { "Sample.items[1].count", { TW_U64, .as.natural = 65535 } },
};

static void expect_settings(const Sample *sample)
{
    cr_assert(sample->flag && sample->tiny == -128);
    cr_assert(sample->debt == INT64_MIN && sample->wealth == UINT64_MAX);
    cr_assert(sample->single == 0.5F && sample->heading == 1.5F && sample->precise == 0.1);
    cr_assert(sample->rotation.y == 1 && sample->friend == 0x500000007);
    cr_assert_str_eq(sample->title, "Zo\xc3\xab");
    cr_assert(sample->scores[1] == 0 && sample->scores[2] == 9);
    cr_assert(sample->items[0].count == 0 && sample->items[1].count == 65535);
}

static void open_with_sample(void)
{
    const tw_component *const components[] = { &Sample_component, NULL };
    world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
}

TestSuite(reflection, .init = open_with_sample, .fini = suite_close);

Test(reflection, every_type_of_field_is_set_and_got_by_name)
{
    tw_entity first = tw_entity_spawn(world, NULL);
    cr_assert(tw_component_add(world, first, tw_component_find(world, "Sample")));
    tw_entity copy = tw_spawn(world, TW_WITH_TAG(Sample));
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *path = settings[i].path;
        tw_value value;
        cr_assert(tw_entity_set_field(world, first, path, &settings[i].value), "%s", path);
        cr_assert(tw_entity_get_field(world, first, path, &value), "%s", path);
        cr_assert_eq(value.type, settings[i].value.type, "%s", path);
        cr_assert(tw_entity_set_field(world, copy, path, &value), "%s", path);
    }
    expect_settings(tw_get(world, first, Sample));
    expect_settings(tw_get(world, copy, Sample));
}

Test(reflection, what_does_not_fit_is_refused_and_changes_nothing)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Sample, .tiny = 1, .title = "old"));
    uint64_t before = tw_world_hash(world);
    const tw_value large = { TW_I64, .as.integer = 128 };
    cr_assert_not(tw_entity_set_field(world, entity, "Sample.tiny", &large));
    expect_error("Sample.tiny: it cannot hold");
    cr_assert_not(tw_entity_set_field(world, entity, "Sample.scores[3]", &large));
    expect_error("Sample.scores[3]: there is no such field");
    cr_assert_not(tw_entity_set_field(world, entity, "Sample.title",
                                      &(tw_value){ TW_STRING, .as.text = "too long" }));
    expect_error("Sample.title: it cannot hold");
    cr_assert_eq(tw_world_hash(world), before);
}

Test(reflection, unknown_name_is_an_error_wherever_it_is_used)
{
    tw_entity entity = tw_spawn(world, TW_WITH_TAG(Sample));
    const tw_component *missing = tw_component_find(world, "Simple");
    cr_assert_null(tw_component_get(world, entity, missing));
    expect_error("cannot get a component without its description");
    cr_assert_not(tw_component_remove(world, entity, missing));
    expect_error("cannot remove a component");
    cr_assert_not(tw_each(world, .run = count_chunk, .terms = TW_TERMS({ missing, TW_TERM_READ })));
    expect_error("cannot query a component");
}
