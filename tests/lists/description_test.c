/* Declaring a list, and reaching it by name: by a path, as JSON, and in the world's hash. */
#include "protocol/schema/description.h"
#include "server/json/struct_json.h"
#include "tests/lists/bag.h"

typedef struct Odd {
    uint8_t bytes[300], small;
    uint16_t count;
    float ratio;
    char text[4];
    int pair[2];
} Odd;

static const char *problem_with(tw_field first, tw_field second)
{
    static error problem;
    const tw_field fields[] = { first, second };
    return description_check(&(tw_component){ TW_COMPONENT(Odd, fields) }, &problem) ? ""
                                                                                     : problem.text;
}

Test(description, each_mistake_in_a_list_is_named)
{
    const tw_field list = { TW_FIELD(Odd, bytes), TW_COUNTED_BY(Odd, count) };
    const tw_field other = { TW_FIELD(Odd, pair) }, count = { TW_FIELD(Odd, count) };
    cr_assert_str_empty(problem_with(list, other));
    assert_contains(problem_with(list, count), "Odd.count clashes with the count of a list");
    assert_contains(problem_with(count, list), "Odd.bytes has a count that clashes");
    assert_contains(
        problem_with(list, (tw_field){ TW_FIELD(Odd, pair), TW_COUNTED_BY(Odd, count) }),
        "Odd.pair has a count that clashes");
    assert_contains(
        problem_with(other, (tw_field){ TW_FIELD(Odd, bytes), TW_COUNTED_BY(Odd, small) }),
        "more elements than the type of its count can hold");
    assert_contains(
        problem_with(other, (tw_field){ TW_FIELD(Odd, bytes), TW_COUNTED_BY(Odd, ratio) }),
        "needs an integer as its count");
    assert_contains(
        problem_with(other, (tw_field){ TW_FIELD(Odd, text), TW_COUNTED_BY(Odd, count) }),
        "is a string, which cannot be a list");
}

static bool set(Bag *bag, const char *path, int64_t number)
{
    return tw_field_set(&Bag_component, bag, path, &(tw_value){ TW_I64, .as.integer = number });
}

Test(description, a_path_reads_within_the_length_and_a_write_grows_the_list)
{
    Bag bag = bag_of(2);
    tw_value value;
    cr_assert(tw_field_get(&Bag_component, &bag, "count", &value) && value.as.integer == 2);
    cr_assert(tw_field_get(&Bag_component, &bag, "items[1].kind", &value) && value.as.natural == 2);
    cr_assert(!tw_field_get(&Bag_component, &bag, "items[2].kind", &value) && !value.as.natural);

    cr_assert(!set(&bag, "items[6].kind", 1) && !set(&bag, "items[3].kind", -1));
    cr_assert(!set(&bag, "count", 7) && !set(&bag, "count", -1) && bag.count == 2);
    cr_assert(set(&bag, "items[3].kind", 8) && bag.count == 4);
    cr_assert(!bag.items[2].kind && bag.items[3].kind == 8 && !bag.items[3].amount);
    cr_assert(set(&bag, "count", 5) && !bag.items[4].kind && bag.items[1].kind == 2);
}

static const char *edit(Bag *bag, const char *text)
{
    static json_conversion reading;
    json_t *object = json_loads(text, 0, NULL);
    bool done = struct_from_json(&reading, &Bag_component, bag, object);
    json_decref(object);
    return done ? "" : reading.problem.text;
}

Test(description, json_shows_the_length_and_edits_it)
{
    Bag bag = bag_of(1);
    json_t *shown = struct_to_json(&(json_conversion){ 0 }, &Bag_component, &bag);
    cr_assert(json_array_size(json_object_get(shown, "items")) == 1 &&
              json_object_size(shown) == 2);
    json_decref(shown);

    cr_assert_str_empty(edit(&bag, "{\"items\":{\"length\":3,\"2\":{\"kind\":5}}}"));
    cr_assert(bag.count == 3 && bag.items[0].kind == 1 && !bag.items[1].kind);
    cr_assert_eq(bag.items[2].kind, 5);
    assert_contains(edit(&bag, "{\"items\":{\"3\":{}}}"), "no element '3', only 0 to 2");
    assert_contains(edit(&bag, "{\"items\":[{},{},{},{},{},{},{}]}"), "a length from 0 to 6");
    assert_contains(edit(&bag, "{\"items\":4}"), "must be a list");
    cr_assert(!*edit(&bag, "{\"items\":[]}") && bag.count == 0);
    assert_contains(edit(&bag, "{\"items\":{\"0\":{}}}"), "Bag.items is empty");
}

static uint64_t hash_with(Bag bag)
{
    tw_world *own = tw_world_create(
        &(tw_world_options){ .components = TW_COMPONENTS(&Bag_component) }, NULL, 0);
    tw_spawn(own, { &Bag_component, &bag });
    uint64_t hash = tw_world_hash(own);
    tw_world_destroy(own);
    return hash;
}

Test(description, the_hash_takes_the_length_and_nothing_past_it)
{
    cr_assert_eq(hash_with(bag_of(0)), hash_with((Bag){ 0 }));
    cr_assert_eq(hash_with(bag_of(6)), hash_with(bag_of(60)));
    cr_assert_neq(hash_with((Bag){ .count = 1 }), hash_with((Bag){ 0 }));
}

Test(description, the_world_says_that_a_list_is_too_short_for_a_path)
{
    tw_world *own = tw_world_create(
        &(tw_world_options){ .components = TW_COMPONENTS(&Bag_component) }, NULL, 0);
    tw_entity owner = tw_spawn(own, TW_WITH(Bag, .count = 1));
    cr_assert_not(tw_entity_get_field(own, owner, "Bag.items[1].kind", &(tw_value){ 0 }));
    assert_contains(tw_world_error(own), "its list is not that long");
    tw_world_destroy(own);
}
