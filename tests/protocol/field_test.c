#include <tickwire/schema.h>

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

typedef struct {
    uint16_t count;
    char label[6];
} Item;

typedef struct {
    bool open;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint32_t u32;
    tw_entity owner;
    float weights[3];
    double angle;
    tw_quat turn;
    Item items[4], best;
} Bag;

static const tw_field item_fields[] = { { TW_FIELD(Item, count) }, { TW_FIELD(Item, label) } };
static const tw_component Item_component = { TW_COMPONENT(Item, item_fields) };
static const tw_field bag_fields[] = {
    { TW_FIELD(Bag, open) },          { TW_FIELD(Bag, i8) },
    { TW_FIELD(Bag, i16) },           { TW_FIELD(Bag, i32) },
    { TW_FIELD(Bag, i64) },           { TW_FIELD(Bag, u8) },
    { TW_FIELD(Bag, u32) },           { TW_FIELD(Bag, owner), .as = TW_ENTITY },
    { TW_FIELD(Bag, weights) },       { TW_FIELD(Bag, angle), .as = TW_ANGLE },
    { TW_FIELD(Bag, turn) },          { TW_FIELD_OF(Bag, items, Item) },
    { TW_FIELD_OF(Bag, best, Item) },
};
static const tw_component Bag_component = { TW_COMPONENT(Bag, bag_fields) };

static Bag bag;

#define SET(path, kind, ...) \
    tw_field_set(&Bag_component, &bag, path, &(tw_value){ kind, .as = { __VA_ARGS__ } })

static tw_value get(const char *path, uint32_t type)
{
    tw_value value = { 0 };
    cr_assert(tw_field_get(&Bag_component, &bag, path, &value), "%s", path);
    cr_assert_eq(value.type, type, "%s", path);
    return value;
}

Test(field, every_type_is_written_in_place_and_read_back)
{
    cr_assert(SET("open", TW_BOOL, .boolean = true) && bag.open && get("open", TW_BOOL).as.boolean);
    cr_assert(SET("owner", TW_U64, .natural = UINT64_MAX) && bag.owner == UINT64_MAX);
    cr_assert_eq(get("owner", TW_U64).as.natural, UINT64_MAX);
    cr_assert(SET("weights[2]", TW_I64, .integer = -3) && bag.weights[2] == -3);
    cr_assert_eq(get("weights[2]", TW_F64).as.number, -3);
    cr_assert(SET("angle", TW_F64, .number = 0.1) && get("angle", TW_F64).as.number == 0.1);
    cr_assert(SET("turn", TW_QUAT, .quat = { 0, 0, 0, 1 }) && get("turn", TW_QUAT).as.quat.w == 1);
    cr_assert(SET("items[3].count", TW_F64, .number = 65535) && bag.items[3].count == 65535);
    cr_assert_eq(get("items[3].count", TW_U64).as.natural, 65535);
    cr_assert(SET("best.label", TW_STRING, .text = "caf\xc3\xa9"));
    cr_assert_eq(get("best.label", TW_STRING).as.text, bag.best.label);
    cr_assert_str_eq(bag.best.label, "caf\xc3\xa9");
}

Test(field, integers_take_their_whole_range_and_no_more)
{
    static const struct {
        const char *path;
        int64_t least, most;
    } ranges[] = {
        { "i8", INT8_MIN, INT8_MAX },    { "i16", INT16_MIN, INT16_MAX },
        { "i32", INT32_MIN, INT32_MAX }, { "u8", 0, UINT8_MAX },
        { "u32", 0, UINT32_MAX },
    };
    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++) {
        const char *path = ranges[i].path;
        uint32_t type = ranges[i].least ? TW_I64 : TW_U64;
        cr_assert(SET(path, TW_I64, .integer = ranges[i].least));
        cr_assert_not(SET(path, TW_I64, .integer = ranges[i].least - 1));
        cr_assert_not(SET(path, TW_I64, .integer = ranges[i].most + 1));
        cr_assert_eq(get(path, type).as.integer, ranges[i].least);
        cr_assert(SET(path, TW_U64, .natural = (uint64_t)ranges[i].most));
        cr_assert_eq(get(path, type).as.integer, ranges[i].most);
    }
    cr_assert(SET("i64", TW_F64, .number = -0x1p63) && bag.i64 == INT64_MIN);
    cr_assert_not(SET("i64", TW_F64, .number = 0x1p63));
    cr_assert_not(SET("owner", TW_F64, .number = 0x1p64));
}

Test(field, value_that_does_not_fit_changes_nothing)
{
    cr_assert_not(SET("i32", TW_F64, .number = 1.5));
    cr_assert_not(SET("i32", TW_F64, .number = NAN));
    cr_assert_not(SET("i32", TW_BOOL, .boolean = true));
    cr_assert_not(SET("open", TW_I64, .integer = 1));
    cr_assert_not(SET("weights[0]", TW_F64, .number = 1e39));
    cr_assert_not(SET("best.label", TW_STRING, .text = "123456"));
    cr_assert_not(SET("best.label", TW_STRING, .text = "\xc3"));
    cr_assert_not(SET("best.label", TW_STRING, .text = NULL));
    static const Bag untouched;
    cr_assert_arr_eq(&bag, &untouched, sizeof bag);
}

Test(field, bad_paths_and_unterminated_strings_are_refused)
{
    static const char *const paths[] = {
        NULL,
        "",
        "ope",
        "opens",
        "open.",
        "open.x",
        "weights",
        "weights[3]",
        "weights[]",
        "weights[-1]",
        "weights[1",
        "weights[1]x",
        "items.count",
        "items[1]",
        "items[1].",
        "best",
        "best.label[1]",
        "weights[4294967296]",
        "items[0].label",
    };
    memset(bag.items[0].label, 'x', sizeof bag.items[0].label);
    tw_value value;
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++)
        cr_assert_not(tw_field_get(&Bag_component, &bag, paths[i], &value), "%s", paths[i]);
}
