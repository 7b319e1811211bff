/* Large schemas, large entities, and values that must not reach a client as they are. */
#include "tests/replication/replication_game.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

TestSuite(value, .fini = game_close);

static void open_with(const tw_component *extra)
{
    game_open_with((const tw_component *[]){ extra, NULL }, (rig_options){ 0 });
}

static void assert_logged(const char *text)
{
    cr_assert(strstr(rig_log(game_rig), text), "no \"%s\" in: %s", text, rig_log(game_rig));
}

static void assert_refused(const tw_component *const *components, const char *reason)
{
    error problem;
    cr_assert_null(rig_create(&(rig_options){ .game.components = components }, &problem));
    cr_assert_str_eq(problem.text, reason);
}

static tw_entity spawn_large(void)
{
    tw_entity large = tw_spawn(world, TW_WITH_TAG(BlockA), TW_WITH_TAG(BlockB));
    fill_randomly(tw_get_mut(world, large, BlockA), 1);
    fill_randomly(tw_get_mut(world, large, BlockB), 1);
    return large;
}

static void assert_large_arrives(const link_conditions *link, uint32_t max_packet_size)
{
    game_open((tw_session_options){ 0 });
    tw_entity large = spawn_large();
    test_client *ada =
        game_connect((rig_client_options){ .link = *link, .max_packet_size = max_packet_size });
    for (uint64_t round = 2; round < 5; round++) {
        game_run_until_complete(ada);
        cr_assert_arr_eq(tw_client_get(ada->mirror, large, BlockA), tw_get(world, large, BlockA),
                         sizeof(BlockA));
        cr_assert_arr_eq(tw_client_get(ada->mirror, large, BlockB), tw_get(world, large, BlockA),
                         sizeof(BlockA));
        fill_randomly(tw_get_mut(world, large, BlockA), round);
        fill_randomly(tw_get_mut(world, large, BlockB), round);
    }
    cr_assert_str_eq(change_history(ada, large),
                     "spawned +BlockA +BlockB ~BlockA ~BlockB ~BlockA ~BlockB");
    cr_assert_str_empty(rig_log(game_rig));
}

Test(value, an_entity_of_16_kib_arrives_whole_in_the_smallest_packets)
{
    assert_large_arrives(&(link_conditions){ .duplication = 0.2 }, 500);
}

Test(value, an_entity_of_16_kib_arrives_whole_through_loss_and_reordering)
{
    assert_large_arrives(&(link_conditions){ .delay_us = 40000, .jitter_us = 10000, .loss = 0.05 },
                         0);
}

static uint64_t bytes_until_large_arrives(double loss, bool moves)
{
    game_open((tw_session_options){ .bytes_per_second = 1000000 });
    test_client *ada = game_connect((rig_client_options){ .link.delay_us = 50000 });
    game_run_until_complete(ada);
    rig_set_link(ada->client, RIG_DOWN, &(link_conditions){ .delay_us = 50000, .loss = loss });
    tw_entity large = tw_spawn(world, TW_WITH_TAG(BlockA), TW_WITH(Noise, 0));
    fill_randomly(tw_get_mut(world, large, BlockA), 1);
    uint32_t ticks = 0;
    for (; !sees(ada, large); ticks++) {
        cr_assert_lt(ticks, 2 * TICK_RATE);
        tw_set(world, large, Noise, moves ? ticks : 0);
        rig_step(game_rig);
    }
    cr_assert_arr_eq(tw_client_get(ada->mirror, large, BlockA), tw_get(world, large, BlockA),
                     sizeof(BlockA));
    return bytes_in_last(ada, ticks);
}

Test(value, of_a_large_entity_only_the_lost_fragments_go_again)
{
    uint64_t once = bytes_until_large_arrives(0, false);
    for (int moves = 0; moves < 2; moves++) {
        game_close();
        uint64_t lossy = bytes_until_large_arrives(0.4, moves);
        cr_assert(lossy > once + 1000 && lossy < 3 * once, "%lu, and %lu without loss", lossy,
                  once);
    }
}

Test(value, a_large_entity_that_changes_whole_on_every_tick_is_shown_on_every_tick)
{
    game_open((tw_session_options){ .bytes_per_second = 10000000 });
    test_client *ada = game_connect((rig_client_options){ .link.delay_us = 50000 });
    tw_entity large = tw_spawn(world, TW_WITH_TAG(BlockA));
    game_run_until_complete(ada);
    uint32_t before = ada->changes.count;
    for (uint64_t tick = 1; tick <= TICK_RATE; tick++) {
        fill_randomly(tw_get_mut(world, large, BlockA), tick);
        rig_step(game_rig);
    }
    rig_run(game_rig, TICK_RATE / 2);
    cr_assert_eq(ada->changes.count - before, TICK_RATE);
}

Test(value, a_component_past_16_kib_is_refused_when_declared)
{
    typedef struct Tome {
        uint8_t bytes[TW_MAX_SYNCED_BYTES + 1];
    } Tome;
    static const tw_field fields[] = { { TW_FIELD(Tome, bytes) } };
    static const tw_component tome = { TW_COMPONENT(Tome, fields), .sync = TW_SYNC_ALL };
    assert_refused((const tw_component *[]){ &tome, NULL },
                   "Tome has more than 16384 bytes of synced fields");
}

Test(value, a_component_that_takes_its_entity_past_16_kib_waits_for_space_with_a_warning)
{
    game_open((tw_session_options){ 0 });
    tw_entity large = spawn_large();
    tw_set(world, large, Health, 7);
    test_client *ada = game_join();
    cr_assert_str_eq(change_history(ada, large), "spawned +Health +BlockA");
    assert_logged("BlockB of entity");
    tw_remove(world, large, Health);
    game_run_until_complete(ada);
    cr_assert_str_eq(change_history(ada, large), "spawned +Health +BlockA -Health +BlockB");
}

enum { MAX_SYNCED = 1024, FIXTURE_COMPONENTS = 8 };

/* Each is described as Health is. */
static const tw_component *const *many_components(uint32_t count)
{
    static char names[MAX_SYNCED + 1][16];
    static tw_component descriptions[MAX_SYNCED + 1];
    static const tw_component *list[MAX_SYNCED + 2];
    for (uint32_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "Stat%u", i);
        descriptions[i] = Health_component;
        descriptions[i].name = names[i];
        list[i] = &descriptions[i];
    }
    list[count] = NULL;
    return list;
}

Test(value, an_entity_holds_256_of_1024_components_and_each_changes_by_itself)
{
    const tw_component *const *stats = many_components(MAX_SYNCED - FIXTURE_COMPONENTS);
    game_open_with(stats, (rig_options){ 0 });
    const tw_component *const *held = stats + MAX_SYNCED - FIXTURE_COMPONENTS - 256;
    tw_entity hero = tw_entity_spawn(world, NULL);
    for (int32_t i = 0; i < 256; i++)
        tw_component_set(world, hero, held[i], &(Health){ i });
    test_client *ada = game_join();

    for (int32_t i = 0; i < 256; i++) {
        const Health *shown = tw_client_get_component(ada->mirror, hero, held[i]);
        cr_assert_eq(shown->points, i);
        ada->changes.count = 0;
        tw_component_set(world, hero, held[i], &(Health){ -1 });
        rig_step(game_rig);
        cr_assert(ada->changes.count == 1 && ada->changes.items[0].component == held[i]);
    }
}

Test(value, a_1025th_synced_component_is_refused)
{
    assert_refused(many_components(MAX_SYNCED + 1), "more than 1024 components are synced");
}

typedef struct Item {
    uint32_t kind;
    uint16_t count;
    char label[16];
} Item;
typedef struct Inventory {
    Item items[200];
} Inventory;

static const tw_field item_fields[] = {
    { TW_FIELD(Item, kind) },
    { TW_FIELD(Item, count), .max = 999 },
    { TW_FIELD(Item, label) },
};
static const tw_component Item_component = { TW_COMPONENT(Item, item_fields) };
static const tw_field inventory_fields[] = { { TW_FIELD_OF(Inventory, items, Item) } };
static const tw_component Inventory_component = { TW_COMPONENT(Inventory, inventory_fields),
                                                  .sync = TW_SYNC_ALL };

Test(value, changing_one_item_of_an_inventory_sends_one_item)
{
    open_with(&Inventory_component);
    tw_entity bag = tw_spawn(world, TW_WITH_TAG(Inventory));
    for (uint32_t i = 0; i < 200; i++)
        tw_get_mut(world, bag, Inventory)->items[i] = (Item){ 1000 + i, 5, "healing potion" };
    test_client *ada = game_join();
    uint64_t whole = rig_bytes_of(game_rig, "Inventory");
    cr_assert_gt(whole, 3000);

    tw_get_mut(world, bag, Inventory)->items[137] = (Item){ 7, 1, "sword" };
    game_run_until_complete(ada);
    cr_assert_leq(rig_bytes_of(game_rig, "Inventory") - whole, 16);
    const Item *shown = tw_client_get(ada->mirror, bag, Inventory)->items;
    cr_assert_str_eq(shown[137].label, "sword");
    cr_assert(shown[137].kind == 7 && shown[136].kind == 1136 && shown[138].count == 5);
}

Test(value, a_client_that_knows_no_struct_reads_by_name)
{
    open_with(&Inventory_component);
    tw_entity bag = tw_spawn(world, TW_WITH(Inventory, .items[199] = { 1, 2, "rope" }));
    test_client *ada =
        game_connect((rig_client_options){ .client.components = (const tw_component *[]){ NULL } });
    game_run_until_complete(ada);
    const tw_component *described = tw_client_component_named(ada->mirror, "Inventory");
    tw_value label;
    cr_assert(tw_field_get(described, tw_client_get_component(ada->mirror, bag, described),
                           "items[199].label", &label));
    cr_assert_str_eq(label.as.text, "rope");
}

Test(value, a_warning_names_the_item_and_is_not_repeated_on_every_tick)
{
    open_with(&Inventory_component);
    tw_entity bag = tw_spawn(world, TW_WITH_TAG(Inventory));
    test_client *ada = game_join();
    for (uint16_t count = 1000; count < 1100; count++) {
        tw_get_mut(world, bag, Inventory)->items[3].count = count;
        rig_step(game_rig);
    }
    cr_assert_eq(tw_client_get(ada->mirror, bag, Inventory)->items[3].count, 999);
    assert_logged("Inventory.items[3].count of entity");
    cr_assert_str_eq(strchr(rig_log(game_rig), '\n'), "\n", "more than one line");
}

typedef struct Gauge {
    float exact, ranged, heading;
    double stepped, moving;
    int16_t level;
    tw_quat turn;
    char label[6];
} Gauge;

static const tw_field gauge_fields[] = {
    { TW_FIELD(Gauge, exact) },
    { TW_FIELD(Gauge, ranged), .precision = 0.5, .min = 10, .max = 20 },
    { TW_FIELD(Gauge, heading), .precision = 0.001, .as = TW_ANGLE },
    { TW_FIELD(Gauge, stepped), .precision = 0.25 },
    { TW_FIELD(Gauge, moving), .precision = 0.25, .motion = TW_LINEAR },
    { TW_FIELD(Gauge, level), .min = -5, .max = 5 },
    { TW_FIELD(Gauge, turn), .precision = 0.001 },
    { TW_FIELD(Gauge, label) },
};
static const tw_component Gauge_component = { TW_COMPONENT(Gauge, gauge_fields),
                                              .sync = TW_SYNC_ALL };

/* What a client gets when a valid gauge is overwritten. The log must name exactly `warned`. */
static Gauge shown_for(Gauge given, const char *warned)
{
    game_close();
    open_with(&Gauge_component);
    tw_entity entity = tw_spawn(world, TW_WITH(Gauge, 1, 15, 1, 1, 1, 1, { 1, 0, 0, 0 }, "sound"));
    test_client *ada = game_join();
    tw_component_set(world, entity, &Gauge_component, &given);
    rig_run(game_rig, 3);
    for (size_t i = 0; i < COUNT_OF(gauge_fields); i++) {
        char start[64];
        snprintf(start, sizeof start, "Gauge.%s of entity", gauge_fields[i].name);
        cr_assert_eq(!strstr(rig_log(game_rig), start), !strstr(warned, gauge_fields[i].name),
                     "%s in: %s", start, rig_log(game_rig));
    }
    return *tw_client_get(ada->mirror, entity, Gauge);
}

Test(value, nan_becomes_zero_or_the_nearest_to_it)
{
    Gauge shown = shown_for(
        (Gauge){ .exact = NAN, .ranged = NAN, .heading = NAN, .stepped = NAN, .moving = NAN },
        "exact ranged heading stepped moving");
    cr_assert(shown.exact == 0 && shown.heading == 0 && shown.stepped == 0 && shown.moving == 0);
    cr_assert_eq(shown.ranged, 10);
}

Test(value, an_infinite_or_out_of_range_number_becomes_the_nearest_allowed)
{
    Gauge shown = shown_for(
        (Gauge){
            .exact = -INFINITY, .ranged = 21, .stepped = 1e300, .moving = -INFINITY, .level = -6 },
        "exact ranged stepped moving level");
    cr_assert(shown.exact == -FLT_MAX && shown.ranged == 20 && shown.level == -5);
    cr_assert(shown.stepped == 0.25 * 0x1p40 && shown.moving == -0.25 * 0x1p40);
}

Test(value, a_quaternion_is_normalised_or_else_the_identity)
{
    tw_quat shown = shown_for((Gauge){ .ranged = 10, .turn = { 0, 3, 0, 4 } }, "turn").turn;
    cr_assert(fabs(shown.y - 0.6) <= 0.001 && fabs(shown.w - 0.8) <= 0.001);
    cr_assert_eq(shown_for((Gauge){ .ranged = 10, .turn.x = NAN }, "turn").turn.w, 1);
    cr_assert_eq(shown_for((Gauge){ .ranged = 10 }, "").turn.w, 1, "one never set is no fault");
}

Test(value, a_string_is_cut_to_its_valid_prefix)
{
    static const struct {
        char given[7];
        const char *shown;
    } rows[] = {
        { "abcdef", "abcde" },
        { "abcdé", "abcd" },
        { "ab\xff"
          "c",
          "ab" },
        { "a\xc0\x80", "a" },
        { "a\xed\xa0\x80", "a" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Gauge given = { .ranged = 10 };
        memcpy(given.label, rows[i].given, sizeof given.label);
        Gauge shown = shown_for(given, "label");
        cr_assert_str_eq(shown.label, rows[i].shown);
    }
}

Test(value, an_angle_is_taken_modulo_a_turn_without_a_warning)
{
    cr_assert_float_eq(shown_for((Gauge){ .ranged = 10, .heading = -1 }, "").heading, 5.28319,
                       0.001);
    cr_assert_float_eq(shown_for((Gauge){ .ranged = 10, .heading = 100 }, "").heading, 5.75222,
                       0.001);
}

/* Only a capture logs a warning, so no warning means that the entity was not captured. */
Test(value, an_entity_that_nobody_has_seen_is_not_looked_at)
{
    game_open((tw_session_options){ .view_radius = 100 });
    tw_spawn(world, TW_WITH(Position, 500, 0), TW_WITH(Noise, NAN));
    test_client *ada = game_join();
    cr_assert_str_empty(rig_log(game_rig));
    view_of(ada)->x = 500;
    game_run_until_complete(ada);
    assert_logged("Noise.value");
}
