#include "tests/lists/bag.h"

static const tw_field item_fields[] = {
    { TW_FIELD(Item, kind) },
    { TW_FIELD(Item, amount), .min = 1, .max = 99 },
    { TW_FIELD(Item, wear), .precision = 0.01, .motion = TW_LINEAR },
};
const tw_component Item_component = { TW_COMPONENT(Item, item_fields) };

static const tw_field bag_fields[] = {
    { TW_FIELD_OF(Bag, items, Item), TW_COUNTED_BY(Bag, count) },
    { TW_FIELD(Bag, gold) },
};
const tw_component Bag_component = { TW_COMPONENT(Bag, bag_fields), .sync = TW_SYNC_ALL };

Bag bag_of(int count)
{
    Bag bag;
    memset(&bag, 0, sizeof bag);
    bag.count = count;
    for (int i = 0; i < (int)COUNT_OF(bag.items); i++) {
        bag.items[i].kind = (uint16_t)(i < count ? i + 1 : 999);
        bag.items[i].amount = i < count ? 7 : 200;
    }
    return bag;
}

rig *game;
tw_world *world;
alignas(8) char heard[1024], applied[1024];

static const tw_component *kinds[2];

static void join(tw_world *joined, tw_entity player)
{
    if (!tw_component_has(joined, player, kinds[0]))
        tw_component_add(joined, player, kinds[0]);
}

static void hear(tw_world *unused, const tw_event *received)
{
    (void)unused;
    memcpy(heard, received->data, kinds[0]->size);
}

static void apply(tw_chunk *chunk)
{
    memcpy(applied, tw_chunk_read(chunk, kinds[0]), kinds[0]->size);
}

void game_open(const tw_component *component, bool is_input)
{
    kinds[0] = component;
    rig_options options = { .game = { .components = kinds,
                                      .input = is_input ? component : NULL,
                                      .server_events = kinds,
                                      .client_events = kinds,
                                      .join = join,
                                      .event = hear } };
    error problem;
    game = rig_create(&options, &problem);
    cr_assert_not_null(game, "%s", problem.text);
    world = rig_world(game);
    if (is_input)
        cr_assert(tw_system_add(world, apply, .terms = TW_TERMS({ component, TW_TERM_READ })));
}

void game_close(void)
{
    if (game)
        rig_destroy(game);
    game = NULL;
}

rig_client *game_connect(const tw_component *own, rig_client_options options)
{
    static const tw_component *lists[8][2];
    static size_t count;
    const tw_component **list = lists[count++ % COUNT_OF(lists)];
    list[0] = own;
    options.client.components = list;
    options.client.verify = true;
    rig_client *client = rig_join(game, &options);
    rig_await_welcome(client);
    rig_run(game, 5);
    return client;
}

rig_client *game_join(const tw_component *own)
{
    rig_client *client = game_connect(own, (rig_client_options){ 0 });
    cr_assert_eq(rig_state(client), TW_CONNECTED, "%s", tw_client_error(rig_mirror(client)));
    return client;
}
