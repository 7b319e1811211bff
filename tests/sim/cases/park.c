#include "tests/sim/cases/park.h"

#include "common/base/random.h"

#include <stdio.h>

enum { SETTLE_LIMIT = 60 * PARK_RATE };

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
static const tw_field page_fields[] = { { TW_FIELD(Recto, words) } };

const tw_component Position_component = { TW_COMPONENT(Position, position_fields),
                                          .sync = TW_SYNC_ALL };
const tw_component Health_component = { TW_COMPONENT(Health, health_fields), .sync = TW_SYNC_ALL };
const tw_component Noise_component = { TW_COMPONENT(Noise, noise_fields), .sync = TW_SYNC_ALL };
const tw_component Target_component = { TW_COMPONENT(Target, target_fields), .sync = TW_SYNC_ALL };
const tw_component Wallet_component = { TW_COMPONENT(Wallet, wallet_fields),
                                        .sync = TW_SYNC_OWNER };
const tw_component Card_component = { TW_COMPONENT(Card, card_fields), .sync = TW_SYNC_ALL };
const tw_component Recto_component = { TW_COMPONENT(Recto, page_fields), .sync = TW_SYNC_ALL };
const tw_component Verso_component = { TW_COMPONENT(Verso, page_fields), .sync = TW_SYNC_ALL };

rig *park;
tw_world *world;

static ARRAY(const tw_component *) components;
static ARRAY(visitor *) visitors;

void park_open_with(const tw_component *const *more, rig_options options)
{
    static const tw_component *const own[] = {
        &Position_component, &Health_component, &Noise_component, &Target_component,
        &Wallet_component,   &Card_component,   &Recto_component, &Verso_component,
    };
    for (size_t i = 0; i < COUNT_OF(own); i++)
        cr_assert(array_push(&components, own[i]));
    for (; more && *more; more++)
        cr_assert(array_push(&components, *more));
    cr_assert(array_push(&components, NULL));

    error problem;
    options.game.components = components.items;
    options.game.position = &Position_component;
    park = rig_create(&options, &problem);
    cr_assert(park, "%s", problem.text);
    world = rig_world(park);
}

void park_open(tw_session_options options)
{
    park_open_with(NULL, (rig_options){ .session = options });
}

void park_close(void)
{
    if (park)
        rig_destroy(park);
    park = NULL;
    for (uint32_t i = 0; i < visitors.count; i++) {
        array_free(&visitors.items[i]->changes);
        array_free(&visitors.items[i]->bytes);
        free(visitors.items[i]);
    }
    array_free(&visitors);
    array_free(&components);
}

static void keep_changes(void *context, tw_client *client)
{
    visitor *self = context;
    self->player = tw_client_get_status(client)->player;
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (!array_push(&self->changes, *change))
            abort();
}

static bool count_bytes(void *context, rig_direction direction, const message *item)
{
    visitor *self = context;
    if (direction == RIG_UP)
        return true;
    uint64_t tick = tw_world_tick(world);
    if (!array_extend(&self->bytes, tick + 1))
        abort();
    self->bytes.items[tick] += (uint32_t)item->size;
    return !self->filter || self->filter(self, item);
}

visitor *park_invite(rig_client_options options)
{
    visitor *made = calloc(1, sizeof *made);
    cr_assert(made && array_push(&visitors, made));
    if (!options.client.components)
        options.client.components = components.items;
    options.frame = keep_changes;
    options.tap = count_bytes;
    options.context = made;
    made->client = rig_join(park, &options);
    made->mirror = rig_mirror(made->client);
    return made;
}

visitor *park_join(void)
{
    visitor *made = park_invite((rig_client_options){ 0 });
    park_settle(made);
    return made;
}

uint32_t park_settle(visitor *who)
{
    const tw_client_status *status = tw_client_get_status(who->mirror);
    uint64_t start = tw_world_tick(world);
    do
        rig_step(park);
    while (!(status->complete && status->tick > start) &&
           tw_world_tick(world) < start + SETTLE_LIMIT);
    cr_assert(status->complete && status->tick > start, "never complete: %s",
              tw_client_error(who->mirror));
    return (uint32_t)(tw_world_tick(world) - start);
}

bool sees(const visitor *who, tw_entity entity)
{
    tw_column all;
    tw_client_column(who->mirror, NULL, &all);
    for (uint32_t i = 0; i < all.count; i++)
        if (all.entities[i] == entity)
            return true;
    return false;
}

uint32_t count_seen(const visitor *who)
{
    tw_column all;
    tw_client_column(who->mirror, NULL, &all);
    return all.count;
}

tw_view *view_of(const visitor *who)
{
    return tw_get_mut(world, who->player, tw_view);
}

const char *story(const visitor *who, tw_entity entity)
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
    for (uint32_t i = 0; i < who->changes.count && length < sizeof text; i++) {
        const tw_change *change = &who->changes.items[i];
        if (change->entity == entity)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s%s",
                                       length ? " " : "", words[change->kind],
                                       change->component ? change->component->name : "");
    }
    return text;
}

static uint64_t bytes_up_to(const visitor *who, uint64_t tick, uint32_t ticks)
{
    uint64_t sum = 0;
    for (; ticks > 0 && tick > 0; ticks--, tick--)
        sum += tick < who->bytes.count ? who->bytes.items[tick] : 0;
    return sum;
}

uint64_t bytes_in_last(const visitor *who, uint32_t ticks)
{
    return bytes_up_to(who, tw_world_tick(world), ticks);
}

uint64_t bytes_in_busiest_second(const visitor *who)
{
    uint64_t most = 0;
    for (uint64_t tick = 0; tick < who->bytes.count; tick++) {
        uint64_t bytes = bytes_up_to(who, tick, PARK_RATE);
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

void fill_page(Recto *page, uint64_t seed)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        page->words[i] = random_next(&seed);
}
