/* Lists between a session and its clients. */
#include "tests/lists/bag.h"

TestSuite(play, .fini = game_close);

static void expect_bag(const void *data, int count)
{
    const Bag *bag = data;
    cr_assert_not_null(bag);
    cr_assert_eq(bag->count, count);
    for (int i = 0; i < (int)COUNT_OF(bag->items); i++) {
        cr_assert_eq(bag->items[i].kind, i < count ? i + 1 : 0);
        cr_assert_eq(bag->items[i].amount, i < count ? 7 : 0);
    }
}

static void set_bag(tw_entity entity, Bag bag, uint32_t ticks)
{
    tw_component_set(world, entity, &Bag_component, &bag);
    rig_run(game, ticks);
}

Test(play, a_client_sees_the_length_and_zeros_past_it_as_the_list_grows_and_shrinks)
{
    game_open(&Bag_component, false);
    rig_client *ann = game_connect(&Bag_component, (rig_client_options){ .link.loss = 0.2 });
    static const int counts[] = { 3, 6, 1, 4, 0, 2 };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        set_bag(rig_player(ann), bag_of(counts[i]), 40);
        expect_bag(tw_client_get(rig_mirror(ann), rig_player(ann), Bag), counts[i]);
    }
    const tw_client_status *status = tw_client_get_status(rig_mirror(ann));
    cr_assert(status->verified && !status->mismatches && !status->misfits, "%s", status->mismatch);
    cr_assert_str_empty(rig_log(game));
}

Test(play, a_count_past_the_bound_is_taken_as_the_nearest_and_logged)
{
    game_open(&Bag_component, false);
    rig_client *ann = game_join(&Bag_component);
    set_bag(rig_player(ann), bag_of(1000), 5);
    expect_bag(tw_client_get(rig_mirror(ann), rig_player(ann), Bag), 6);
    assert_contains(rig_log(game), "Bag.count of entity");
    set_bag(rig_player(ann), bag_of(-3), 5);
    expect_bag(tw_client_get(rig_mirror(ann), rig_player(ann), Bag), 0);
}

typedef struct Chest {
    Item items[1000];
    uint16_t count;
} Chest;
DESCRIBE(Chest, "Chest", { TW_FIELD_OF(Chest, items, Item), TW_COUNTED_BY(Chest, count) });

static uint64_t bytes_of_three(const tw_component *component, const void *value)
{
    rig_options options = { .game.components = TW_COMPONENTS(component) };
    game = rig_create(&options, &(error){ 0 });
    rig_client *ann = game_join(NULL);
    tw_component_set(rig_world(game), rig_player(ann), component, value);
    rig_run(game, 5);
    uint64_t bytes = rig_bytes_of(game, component->name);
    game_close();
    return bytes;
}

Test(play, three_items_cost_nearly_the_same_under_any_bound)
{
    Bag bag = bag_of(3);
    static Chest chest = { .count = 3 };
    memset(chest.items, 0x55, sizeof chest.items);
    memcpy(chest.items, bag.items, 3 * sizeof(Item));
    uint64_t small = bytes_of_three(&Bag_component, &bag);
    cr_assert_gt(small, 0);
    cr_assert_leq(bytes_of_three(&Chest_component, &chest), small + 4);
}

typedef struct last_event {
    size_t size;
    Bag bag;
} last_event;

static bool measure_events(void *context, rig_direction direction, const message *item)
{
    control_message parsed;
    if (direction != RIG_DOWN || item->kind != MESSAGE_RELIABLE)
        return true;
    cr_assert(control_parse(&parsed, item->data, item->size, &(error){ 0 }));
    if (control_is(&parsed, "events"))
        ((last_event *)context)->size = item->size;
    control_free(&parsed);
    return true;
}

static void take_event(void *context, tw_client *client)
{
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (change->kind == TW_EVENT)
            ((last_event *)context)->bag = *(const Bag *)change->data;
}

Test(play, an_event_is_trimmed_only_for_a_client_that_knows_lists)
{
    last_event got[2] = { 0 };
    game_open(&Bag_component, false);
    for (feature_set old = 0; old <= 1; old++)
        game_connect(&Bag_component,
                     (rig_client_options){ .without_features = old * FEATURE_BIT(FEATURE_LISTS),
                                           .tap = measure_events,
                                           .frame = take_event,
                                           .context = &got[old] });
    Bag bag = bag_of(2);
    cr_assert(tw_event_send_all(world, &Bag_component, &bag));
    rig_run(game, 2);
    expect_bag(&got[0].bag, 2);
    expect_bag(&got[1].bag, 2);
    cr_assert_geq(got[1].size, got[0].size + 4 * (size_t)(1 + 1 + 5));
}

Test(play, a_client_sends_lists_as_its_input_and_its_events)
{
    game_open(&Bag_component, true);
    tw_client *client = rig_mirror(game_join(&Bag_component));
    static const int counts[][2] = { { 4, 4 }, { 1, 1 }, { 99, 6 }, { -1, 0 } };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Bag bag = bag_of(counts[i][0]);
        cr_assert(tw_client_send_input(client, &Bag_component, &bag));
        cr_assert(tw_client_send_event(client, &Bag_component, &bag));
        rig_run(game, 15);
        expect_bag(heard, counts[i][1]);
        expect_bag(applied, counts[i][1]);
    }
    cr_assert_eq(tw_client_get_status(client)->misfits, 4);
    assert_contains(tw_client_get_status(client)->misfit, "Bag.count");
}

typedef struct sightings {
    tw_entity entity;
    uint32_t between_values;
} sightings;

static void look(void *context, tw_client *client)
{
    sightings *self = context;
    const Bag *bag = tw_client_get(client, self->entity, Bag);
    self->between_values += bag && bag->items[0].wear > 1 && bag->items[0].wear < 99;
}

Test(play, elements_are_interpolated_only_while_the_length_stays)
{
    game_open(&Bag_component, false);
    sightings seen = { 0 };
    rig_client *ann = game_connect(
        &Bag_component, (rig_client_options){ .frame_rate = 240, .frame = look, .context = &seen });
    tw_client_set_mode(rig_mirror(ann), TW_INTERPOLATE);
    seen.entity = rig_player(ann);
    Bag bag = bag_of(2);
    set_bag(seen.entity, bag, 30);
    bag.count = 1;
    bag.items[0].wear = 100;
    set_bag(seen.entity, bag, 30);
    cr_assert_eq(seen.between_values, 0);
    bag.items[0].wear = 0;
    set_bag(seen.entity, bag, 30);
    cr_assert_gt(seen.between_values, 0);
}

typedef struct Trail {
    uint8_t count;
    float steps[4];
    uint32_t tick;
} Trail;
static const tw_field trail_fields[] = { { TW_FIELD(Trail, steps), TW_COUNTED_BY(Trail, count) },
                                         { TW_FIELD(Trail, tick) } };
static const tw_component Trail_component = { TW_COMPONENT(Trail, trail_fields),
                                              .sync = TW_SYNC_ALL, .predicted = true };

/* Emptying it leaves old steps past the count. */
static void extend(Trail *trail)
{
    trail->tick++;
    if (trail->count == COUNT_OF(trail->steps))
        trail->count = 0;
    else
        trail->steps[trail->count++] = (float)trail->tick;
}

static void extend_all(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        extend(&tw_write(chunk, Trail)[i]);
}

static void predict(void *unused, tw_client *client)
{
    (void)unused;
    for (const tw_step *step; (step = tw_client_next_step(client));)
        if (tw_client_predicted(client, step->entity, Trail))
            extend(tw_client_predicted(client, step->entity, Trail));
}

Test(play, what_a_step_leaves_past_the_length_causes_no_correction)
{
    static const tw_component Keys_component = { TW_TAG(Keys) };
    rig_options options = { .game = { .components =
                                          TW_COMPONENTS(&Trail_component, &Keys_component),
                                      .input = &Keys_component } };
    game = rig_create(&options, &(error){ 0 });
    world = rig_world(game);
    tw_system_add(world, extend_all, .terms = TW_TERMS(TW_WRITE(Trail)));
    rig_client *ann = game_connect(
        &Trail_component, (rig_client_options){ .link.delay_us = 50000, .frame = predict });
    tw_client_set_mode(rig_mirror(ann), TW_PREDICT);
    tw_add(world, rig_player(ann), Trail);
    rig_run(game, 30);
    const tw_client_status *status = tw_client_get_status(rig_mirror(ann));
    tw_client_status before = *status;
    rig_run(game, 60);
    cr_assert_gt(status->predicted, before.predicted + 50);
    cr_assert_eq(status->corrections, before.corrections);
}
