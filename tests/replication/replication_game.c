#include "tests/replication/replication_game.h"

#include "common/base/random.h"

#include <stdio.h>

enum { SETTLE_LIMIT = 60 * TICK_RATE };

static const tw_field position_fields[] = {
    { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
};
static const tw_field health_fields[] = { { TW_FIELD(Health, points) } };
static const tw_field noise_fields[] = { { TW_FIELD(Noise, value) } };
static const tw_field target_fields[] = { { TW_FIELD(Target, entity), .as = TW_ENTITY } };
static const tw_field wallet_fields[] = { { TW_FIELD(Wallet, gold) } };
static const tw_field card_fields[] = {
    { TW_FIELD(Card, back) },
    { TW_FIELD(Card, face), .sync = TW_SYNC_OWNER },
    { TW_FIELD(Card, next), .sync = TW_SYNC_NONE },
};
static const tw_field block_fields[] = { { TW_FIELD(BlockA, words) } };

const tw_component Position_component = { TW_COMPONENT(Position, position_fields),
                                          .sync = TW_SYNC_ALL };
const tw_component Health_component = { TW_COMPONENT(Health, health_fields), .sync = TW_SYNC_ALL };
const tw_component Noise_component = { TW_COMPONENT(Noise, noise_fields), .sync = TW_SYNC_ALL };
const tw_component Target_component = { TW_COMPONENT(Target, target_fields), .sync = TW_SYNC_ALL };
const tw_component Wallet_component = { TW_COMPONENT(Wallet, wallet_fields),
                                        .sync = TW_SYNC_OWNER };
const tw_component Card_component = { TW_COMPONENT(Card, card_fields), .sync = TW_SYNC_ALL };
const tw_component BlockA_component = { TW_COMPONENT(BlockA, block_fields), .sync = TW_SYNC_ALL };
const tw_component BlockB_component = { TW_COMPONENT(BlockB, block_fields), .sync = TW_SYNC_ALL };

rig *game_rig;
tw_world *world;

static ARRAY(const tw_component *) components;
static ARRAY(test_client *) clients;

void game_open_with(const tw_component *const *more, rig_options options)
{
    static const tw_component *const own[] = {
        &Position_component, &Health_component, &Noise_component,  &Target_component,
        &Wallet_component,   &Card_component,   &BlockA_component, &BlockB_component,
    };
    for (size_t i = 0; i < COUNT_OF(own); i++)
        cr_assert(array_push(&components, own[i]));
    for (; more && *more; more++)
        cr_assert(array_push(&components, *more));
    cr_assert(array_push(&components, NULL));

    error problem;
    options.game.components = components.items;
    options.game.position = &Position_component;
    game_rig = rig_create(&options, &problem);
    cr_assert(game_rig, "%s", problem.text);
    world = rig_world(game_rig);
}

void game_open(tw_session_options options)
{
    game_open_with(NULL, (rig_options){ .session = options });
}

void game_close(void)
{
    if (game_rig)
        rig_destroy(game_rig);
    game_rig = NULL;
    for (uint32_t i = 0; i < clients.count; i++) {
        array_free(&clients.items[i]->changes);
        array_free(&clients.items[i]->bytes);
        free(clients.items[i]);
    }
    array_free(&clients);
    array_free(&components);
}

static void keep_changes(void *context, tw_client *client)
{
    test_client *self = context;
    self->player = tw_client_get_status(client)->player;
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (!array_push(&self->changes, *change))
            abort();
}

static bool count_bytes(void *context, rig_direction direction, const message *packet)
{
    test_client *self = context;
    if (direction == RIG_UP)
        return true;
    uint64_t tick = tw_world_tick(world);
    if (!array_extend(&self->bytes, tick + 1))
        abort();
    self->bytes.items[tick] += (uint32_t)packet->size;
    return !self->filter || self->filter(self, packet);
}

test_client *game_connect(rig_client_options options)
{
    test_client *created = calloc(1, sizeof *created);
    cr_assert(created && array_push(&clients, created));
    if (!options.client.components)
        options.client.components = components.items;
    options.frame = keep_changes;
    options.tap = count_bytes;
    options.context = created;
    created->client = rig_join(game_rig, &options);
    created->mirror = rig_mirror(created->client);
    return created;
}

test_client *game_join(void)
{
    test_client *created = game_connect((rig_client_options){ 0 });
    game_run_until_complete(created);
    return created;
}

uint32_t game_run_until_complete(test_client *client)
{
    const tw_client_status *status = tw_client_get_status(client->mirror);
    uint64_t start = tw_world_tick(world);
    do
        rig_step(game_rig);
    while (!(status->complete && status->tick > start) &&
           tw_world_tick(world) < start + SETTLE_LIMIT);
    cr_assert(status->complete && status->tick > start, "never complete: %s",
              tw_client_error(client->mirror));
    return (uint32_t)(tw_world_tick(world) - start);
}

bool sees(const test_client *client, tw_entity entity)
{
    tw_column all;
    tw_client_column(client->mirror, NULL, &all);
    for (uint32_t i = 0; i < all.count; i++)
        if (all.entities[i] == entity)
            return true;
    return false;
}

uint32_t count_seen(const test_client *client)
{
    tw_column all;
    tw_client_column(client->mirror, NULL, &all);
    return all.count;
}

tw_view *view_of(const test_client *client)
{
    return tw_get_mut(world, client->player, tw_view);
}

const char *change_history(const test_client *client, tw_entity entity)
{
    static const char *const words[] = {
        [TW_SPAWNED] = "spawned",
        [TW_ADDED] = "+",
        [TW_CHANGED] = "~",
        [TW_REMOVED] = "-",
        [TW_REPARENTED] = "reparented",
        [TW_TELEPORTED] = "teleported",
        [TW_DESPAWNED] = "despawned",
        [TW_LEFT_VIEW] = "left",
    };
    static char text[1024];
    size_t length = 0;
    text[0] = '\0';
    for (uint32_t i = 0; i < client->changes.count && length < sizeof text; i++) {
        const tw_change *change = &client->changes.items[i];
        if (change->entity == entity)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s%s",
                                       length ? " " : "", words[change->kind],
                                       change->component ? change->component->name : "");
    }
    return text;
}

static uint64_t bytes_up_to(const test_client *client, uint64_t tick, uint32_t ticks)
{
    uint64_t sum = 0;
    for (; ticks > 0 && tick > 0; ticks--, tick--)
        sum += tick < client->bytes.count ? client->bytes.items[tick] : 0;
    return sum;
}

uint64_t bytes_in_last(const test_client *client, uint32_t ticks)
{
    return bytes_up_to(client, tw_world_tick(world), ticks);
}

uint64_t bytes_in_busiest_second(const test_client *client)
{
    uint64_t most = 0;
    for (uint64_t tick = 0; tick < client->bytes.count; tick++) {
        uint64_t bytes = bytes_up_to(client, tick, TICK_RATE);
        most = bytes > most ? bytes : most;
    }
    return most;
}

static void make_noise(tw_chunk *chunk)
{
    Noise *noise = tw_write(chunk, Noise);
    for (uint32_t i = 0; i < chunk->count; i++)
        noise[i].value = tw_random_between(chunk->world, 1, 2);
}

void spawn_noisy(uint32_t count, tw_entity *spawned)
{
    cr_assert(tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Noise)), count, spawned));
    cr_assert(tw_system_add(world, make_noise, .terms = TW_TERMS(TW_WRITE(Noise))));
}

void fill_randomly(BlockA *block, uint64_t seed)
{
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        block->words[i] = random_next(&seed);
}
