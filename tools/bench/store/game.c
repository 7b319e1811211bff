/* A game that writes to the store in every other second, at the rate of the setting `writes`. Half
 * of the writes save a character, and half add to a score. */
#include <stdio.h>
#include <tickwire/game.h>

enum { TICK_RATE = 30 }; /* the default */
enum { CHARACTERS = 10000, CHARACTER_ITEMS = 40 };

/* It changes on every tick, so that every tick has a snapshot. */
typedef struct Pulse {
    uint32_t tick;
} Pulse;

static const tw_field pulse_fields[] = { { TW_FIELD(Pulse, tick) } };
static const tw_component Pulse_component = { TW_COMPONENT(Pulse, pulse_fields),
                                              .sync = TW_SYNC_OWNER };

static void save_character(tw_world *world)
{
    char key[16], value[1024];
    int size = snprintf(value, sizeof value, "{\"level\":1");
    for (int i = 0; i < CHARACTER_ITEMS; i++)
        size += snprintf(value + size, sizeof value - (size_t)size, ",\"item%d\":%u", i,
                         tw_random_below(world, 1000));
    snprintf(value + size, sizeof value - (size_t)size, "}");
    snprintf(key, sizeof key, "p%u", tw_random_below(world, CHARACTERS));
    tw_store(world, .action = TW_STORE_PUT, .collection = "heroes", .key = key, .value = value);
}

static void add_score(tw_world *world, uint32_t players)
{
    char key[16];
    snprintf(key, sizeof key, "p%u", tw_random_below(world, players));
    tw_store(world, .action = TW_STORE_ADD_SCORE, .collection = "points", .key = key, .score = 1);
}

static void write_some(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    uint64_t tick = tw_world_tick(world),
             rate = (uint64_t)tw_setting_number(world, "writes", 0, 1e5);
    tw_write(chunk, Pulse)->tick = (uint32_t)tick;
    if (tick / TICK_RATE % 2 == 0)
        return;
    for (uint64_t i = tick * rate / TICK_RATE; i < (tick + 1) * rate / TICK_RATE; i++)
        if (i % 2)
            save_character(world);
        else
            add_score(world, (uint32_t)tw_setting_number(world, "scores", 1, 1e9));
}

static void setup(tw_world *world)
{
    tw_system_add(world, write_some, .terms = TW_TERMS(TW_WRITE(Pulse)));
}

static void join(tw_world *world, tw_entity player)
{
    tw_set(world, player, Pulse, 0);
}

static void reply(tw_world *world, const tw_reply *received)
{
    if (received->outcome != TW_SUCCEEDED)
        tw_log(world, received->error);
}

TW_GAME(.name = "store_load", .components = TW_COMPONENTS(&Pulse_component),
        .settings = TW_SETTINGS("writes=1000", "scores=1000000"), .setup = setup, .join = join,
        .reply = reply);
