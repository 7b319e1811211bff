/* Lists in saves, as the game changes. */
#include "common/base/random.h"
#include "server/ecs/host.h"
#include "server/saves/retained_items.h"
#include "server/saves/save.h"
#include "server/saves/zero_runs.h"
#include "tests/lists/bag.h"

#include <stdio.h>

static tw_entity owner;
static error problem;

static void finish(void)
{
    tw_world_destroy(world);
}

TestSuite(saves, .fini = finish);

static tw_world *world_of(const tw_component *component)
{
    const tw_component *const components[] = { component, NULL };
    return tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
}

static void begin(const tw_component *component, const void *value)
{
    tw_world_destroy(world);
    world = world_of(component);
    owner = tw_spawn(world, { component, value });
}

static size_t saved_size;

/* Saves the world, and restores it in a game that has only this component, or none. */
static void *move_with(const tw_component *component, save_migrator *migrate)
{
    save_bytes bytes = { 0 };
    save opened;
    cr_assert(save_capture(world, &(save_label){ .game = "bags" }, &bytes, &problem));
    save_finish(&bytes);
    saved_size = bytes.count;
    cr_assert_eq(save_open(&opened, &bytes, &problem), SAVE_VALID, "%s", problem.text);
    tw_world_destroy(world);
    world = world_of(component);
    bool restored = save_restore_with(&opened, world, migrate, (save_listener){ 0 }, &problem);
    save_close(&opened);
    return restored && component ? tw_component_get_mut(world, owner, component) : NULL;
}

#define MOVE_TO(Type) ((Type *)move_with(&Type##_component, NULL))

static void append_name(void *text, const retained_item *item)
{
    sprintf((char *)text + strlen(text), "%s ", item->name);
}

static const char *retained(void)
{
    static char text[256];
    text[0] = '\0';
    retained_list(world, 0, append_name, text);
    return text;
}

/* As in "1 2 3". */
static const char *kinds_of(const Item *items, int count)
{
    static char text[256];
    text[0] = '\0';
    for (int i = 0; i < count; i++)
        sprintf(text + strlen(text), i ? " %u" : "%u", items[i].kind);
    return text;
}

#define EXPECT_KINDS(bag, kinds) cr_assert_str_eq(kinds_of((bag)->items, (bag)->count), kinds)

typedef struct Pouch {
    uint8_t count;
    Item items[3];
} Pouch;
DESCRIBE(Pouch, "Bag", { TW_FIELD_OF(Pouch, items, Item), TW_COUNTED_BY(Pouch, count) });

typedef struct Chest {
    Item items[1000];
    uint16_t count;
} Chest;
DESCRIBE(Chest, "Bag", { TW_FIELD_OF(Chest, items, Item), TW_COUNTED_BY(Chest, count) });

typedef Bag Slots, CountedSlots;
DESCRIBE(Slots, "Bag", { TW_FIELD_OF(Bag, items, Item) });
DESCRIBE(CountedSlots, "Bag", { TW_FIELD_OF(Bag, items, Item) }, { TW_FIELD(Bag, count) });

/* Items that have lost their amount. */
typedef struct Plain {
    uint16_t kind;
} Plain;
typedef struct PlainPouch {
    Plain items[4];
    uint8_t count;
} PlainPouch;
DESCRIBE(Plain, "Item", { TW_FIELD(Plain, kind) });
DESCRIBE(PlainPouch, "Bag",
         { TW_FIELD_OF(PlainPouch, items, Plain), TW_COUNTED_BY(PlainPouch, count) });

static void begin_with_bag(int count)
{
    Bag bag = bag_of(count);
    begin(&Bag_component, &bag);
}

Test(saves, only_the_elements_in_use_take_space)
{
    begin_with_bag(3);
    uint64_t hash = tw_world_hash(world);
    cr_assert_eq(MOVE_TO(Bag)->items[3].kind, 0);
    cr_assert_eq(tw_world_hash(world), hash);

    size_t small = saved_size;
    Chest *chest = MOVE_TO(Chest);
    memset(chest->items + 3, 0x55, sizeof chest->items - 3 * sizeof(Item));
    chest = MOVE_TO(Chest);
    EXPECT_KINDS(chest, "1 2 3");
    cr_assert_leq(saved_size, small + 16);
    cr_assert_str_empty(retained());
}

Test(saves, a_count_past_the_bound_is_saved_as_the_bound)
{
    begin_with_bag(77);
    cr_assert_eq(MOVE_TO(Bag)->count, 6);
}

Test(saves, elements_past_a_smaller_bound_are_appended_when_there_is_room)
{
    begin_with_bag(6);
    Pouch *pouch = MOVE_TO(Pouch);
    EXPECT_KINDS(pouch, "1 2 3");
    cr_assert_str_eq(retained(), "Bag.items ");

    MOVE_TO(Pouch)->count = 2;
    pouch = MOVE_TO(Pouch);
    EXPECT_KINDS(pouch, "1 2 4");
    pouch->count = 1;
    Bag *bag = MOVE_TO(Bag);
    EXPECT_KINDS(bag, "1 5 6");
    cr_assert_str_empty(retained());
}

Test(saves, a_field_of_the_elements_comes_back_by_index_and_adds_no_element)
{
    begin_with_bag(3);
    tw_get_mut(world, owner, Bag)->items[1].amount = 22;
    MOVE_TO(PlainPouch)->count = 2;
    cr_assert_str_eq(retained(), "Bag.items ");
    Bag *bag = MOVE_TO(Bag);
    EXPECT_KINDS(bag, "1 2");
    cr_assert(bag->items[0].amount == 7 && bag->items[1].amount == 22);
    cr_assert(retained_discard(world, "Bag.items") && !*retained());
}

Test(saves, a_list_that_shrinks_and_loses_a_field_at_once_comes_back_whole)
{
    begin_with_bag(6);
    for (uint8_t i = 0; i < 6; i++)
        tw_get_mut(world, owner, Bag)->items[i].amount = 10 + i;
    uint64_t hash = tw_world_hash(world);
    cr_assert_eq(MOVE_TO(PlainPouch)->count, 4);
    MOVE_TO(PlainPouch);
    move_with(NULL, NULL);
    MOVE_TO(Bag);
    cr_assert_eq(tw_world_hash(world), hash);
    cr_assert_str_empty(retained());
}

Test(saves, an_array_becomes_a_list_by_its_count_or_else_by_its_last_element)
{
    Bag bag = bag_of(2);
    begin(&CountedSlots_component, &bag);
    Pouch *pouch = MOVE_TO(Pouch);
    EXPECT_KINDS(pouch, "1 2");
    cr_assert_str_empty(retained());

    begin(&Slots_component, &(Slots){ .items = { [0].kind = 4, [2].kind = 5, [4].kind = 6 } });
    pouch = MOVE_TO(Pouch);
    EXPECT_KINDS(pouch, "4 0 5");
    Bag *grown = MOVE_TO(Bag);
    EXPECT_KINDS(grown, "4 0 5 6");
    cr_assert_str_empty(retained());
}

Test(saves, a_list_becomes_an_array_with_or_without_a_count)
{
    begin_with_bag(2);
    CountedSlots *counted = MOVE_TO(CountedSlots);
    EXPECT_KINDS(counted, "1 2");
    begin_with_bag(2);
    cr_assert_str_eq(kinds_of(MOVE_TO(Slots)->items, 6), "1 2 0 0 0 0");
    cr_assert_str_empty(retained());
}

static bool take_overflow(tw_world *unused, const ecs_saved_values *saved, error *unset)
{
    (void)unused, (void)unset;
    tw_value value;
    cr_assert(saved->take(saved->context, owner, "Bag.count", &value) && value.as.integer == 4);
    cr_assert(saved->take(saved->context, owner, "Bag.items[3].kind", &value));
    cr_assert_eq(value.as.natural, 4);
    cr_assert(saved->take(saved->context, owner, "Bag.items[3].amount", &value));
    cr_assert_not(saved->take(saved->context, owner, "Bag.items[4].kind", &value));
    return true;
}

Test(saves, migrate_may_take_the_elements_that_have_no_place)
{
    begin_with_bag(4);
    cr_assert(move_with(&Pouch_component, take_overflow));
    cr_assert_str_empty(retained());
}

Test(saves, an_element_that_does_not_fit_refuses_the_save)
{
    typedef struct Tiny {
        uint8_t kind;
    } Tiny;
    typedef struct TinyPouch {
        Tiny items[2];
        uint8_t count;
    } TinyPouch;
    DESCRIBE(Tiny, "Item", { TW_FIELD(Tiny, kind) });
    DESCRIBE(TinyPouch, "Bag",
             { TW_FIELD_OF(TinyPouch, items, Tiny), TW_COUNTED_BY(TinyPouch, count) });
    begin(&Bag_component, &(Bag){ .items = { [0].kind = 1, [1].kind = 300 }, .count = 2 });
    cr_assert_null(MOVE_TO(TinyPouch));
    assert_contains(problem.text, "Item.kind cannot hold a number");
}

Test(saves, runs_of_any_length_unpack_to_what_was_packed)
{
    static char bytes[200000], unpacked[sizeof bytes];
    static uint8_t packed[sizeof bytes + 64];
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        size_t size = 1 + random_next(&seed) % (round % 10 ? 70 : sizeof bytes);
        for (size_t at = 0, run; at < size; at += run) {
            run = 1 + random_next(&seed) % (size - at);
            memset(bytes + at, random_next(&seed) % 2 ? 0 : 'x', run);
        }
        size_t count = zero_runs_pack(packed, bytes, size);
        cr_assert_leq(count, zero_runs_bound(size));
        cr_assert(zero_runs_unpack(memset(unpacked, 0, size), size, packed, count));
        cr_assert_arr_eq(unpacked, bytes, size);
        cr_assert_not(zero_runs_unpack(NULL, size, packed, count - 1));
        cr_assert_not(zero_runs_unpack(NULL, size - 1, packed, count));
    }
}
