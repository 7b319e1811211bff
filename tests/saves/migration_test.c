/* The sample world, restored into games that have changed since. */
#include "tests/saves/sample.h"
#include "tests/support/await.h"

static tw_world *world;
static tw_entity ann;
static error problem;

/* Saves the world, and restores it into one that has just these. */
static bool move_into(const tw_component *component, const tw_relation *relation)
{
    save_bytes bytes = sample_capture(world);
    tw_world_destroy(world);

    tw_world_options options = { .components = (const tw_component *[]){ component, NULL },
                                 .relations = (const tw_relation *[]){ relation, NULL } };
    world = tw_world_create(&options, problem.text, sizeof problem.text);
    cr_assert_not_null(world, "%s", problem.text);
    save opened;
    cr_assert_eq(save_open(&opened, &bytes, &problem), SAVE_VALID);
    bool restored = save_restore(&opened, world, listener, &problem);
    save_close(&opened);
    ann = tw_entity_find(world, "ann");
    return restored;
}

static bool restore_into(const tw_component *component, const tw_relation *relation)
{
    tw_world_destroy(world);
    world = sample_world();
    return move_into(component, relation);
}

static void finish(void)
{
    tw_world_destroy(world);
}

TestSuite(migration, .fini = finish);

typedef struct Stack {
    uint64_t amount;
    uint8_t worn;
    uint32_t kind;
} Stack;

typedef struct Champion {
    Stack bag[4];
    uint32_t mana;
    double speed;
    int64_t life;
    uint8_t brave;
    char title[40];
    uint32_t secret;
} Champion;

static const tw_field stack[] = {
    { TW_FIELD(Stack, amount), .was = "number count" },
    { TW_FIELD(Stack, worn) },
    { TW_FIELD(Stack, kind) },
};
static const tw_component Stack_component = { TW_COMPONENT(Stack, stack) };

static const tw_field champion[] = {
    { TW_FIELD_OF(Champion, bag, Stack) }, { TW_FIELD(Champion, mana) },
    { TW_FIELD(Champion, speed) },         { TW_FIELD(Champion, life), .was = "health" },
    { TW_FIELD(Champion, brave) },         { TW_FIELD(Champion, title) },
};
static const tw_component Champion_component = { TW_COMPONENT(Champion, champion), .was = "Hero" };

Test(migration, fields_may_be_added_removed_reordered_widened_and_renamed)
{
    cr_assert(restore_into(&Champion_component, NULL), "%s", problem.text);
    const Champion *now = tw_get(world, ann, Champion);
    cr_assert_str_eq(now->title, "the bold");
    cr_assert(now->life == -300 && now->speed == 1.5 && now->brave == 1);
    cr_assert(now->bag[1].kind == 300 && now->bag[1].amount == 4 && now->bag[2].amount == 6);
    cr_assert(!now->mana && !now->bag[0].worn && !now->bag[3].kind && !now->secret);
}

Test(migration, all_that_is_retained_is_named)
{
    cr_assert(restore_into(&Champion_component, NULL));
    assert_contains(warnings, "no place for Champion.rival, so it is retained for 2 entities");
    assert_contains(warnings, "no place for Champion:bytes");
    assert_contains(warnings, "no place for Weather, so it is retained for 1 entity");
    assert_contains(warnings, "no place for Likes, so it is retained for 2 pairs");
    cr_assert_null(strstr(warnings, "health"));
}

Test(migration, a_rename_alone_keeps_undescribed_bytes_and_pairs)
{
    static const tw_relation Loves = { TW_RELATION(Loves), .was = "Likes" };
    static tw_field fields[7];
    static tw_component renamed;
    memcpy(fields, Hero_component.fields, sizeof fields);
    fields[1].name = "life";
    fields[1].was = "health";
    renamed = Hero_component;
    renamed.fields = fields;

    cr_assert(restore_into(&renamed, &Loves));
    const Hero *now = tw_component_get(world, ann, &renamed);
    cr_assert(now->health == -300 && now->secret == 77);
    cr_assert(tw_pair_has(world, ann, &Loves, now->rival));
}

/* Restores into a Hero that has just this field. */
static bool restore_as(tw_field field)
{
    static tw_field fields[1];
    static tw_component narrow;
    tw_world_destroy(world);
    world = NULL;
    fields[0] = field;
    narrow = (tw_component){ TW_DESCRIBE_("Hero", fields, 1, field.size, 1) };
    return restore_into(&narrow, NULL);
}

Test(migration, a_field_may_narrow_only_while_its_values_fit)
{
    cr_assert(restore_as((tw_field){ "title", .type = TW_STRING, .size = 9 }));
    cr_assert_not(restore_as((tw_field){ "title", .type = TW_STRING, .size = 8 }));
    assert_contains(problem.text, "Hero.title cannot hold a string");
    cr_assert_not(restore_as((tw_field){ "health", .type = TW_I8, .size = 1 }));
    assert_contains(problem.text, "Hero.health cannot hold a number");
    cr_assert_not(restore_as((tw_field){ "speed", .type = TW_I32, .size = 4 }));
}

Test(migration, a_field_of_another_kind_is_refused)
{
    cr_assert_not(restore_as((tw_field){ "title", .type = TW_U32, .size = 4 }));
    assert_contains(problem.text, "Hero.title was saved as string and is now u32");
}

Test(migration, a_shorter_array_keeps_its_first_elements)
{
    cr_assert(restore_as(
        (tw_field){ "bag", .of = &Stack_component, .type = TW_STRUCT, .size = 2 * sizeof(Stack) }));
    tw_value kind;
    cr_assert(tw_entity_get_field(world, ann, "Hero.bag[1].kind", &kind) && kind.as.natural == 300);
    assert_contains(warnings, "no place for Hero.bag");
}

Test(migration, a_struct_that_loses_only_its_padding_is_not_warned_of)
{
    static const tw_field item_fields[] = { { TW_FIELD(Item, kind) }, { TW_FIELD(Item, count) } };
    static const tw_component padded = { TW_COMPONENT(Item, item_fields) };
    static const tw_component wider = { TW_COMPONENT(Stack, stack), .was = "Item" };
    tw_world_options options = { .components = (const tw_component *[]){ &padded, NULL } };
    world = tw_world_create(&options, problem.text, sizeof problem.text);
    tw_entity holder = tw_spawn(world, { &padded, NULL });
    ((Item *)tw_component_get_mut(world, holder, &padded))->count = 4;

    cr_assert(move_into(&wider, NULL), "%s", problem.text);
    cr_assert_eq(((const Stack *)tw_component_get(world, holder, &wider))->amount, 4);
    cr_assert_str_empty(warnings);
}
