/* A game that checks its own world: it must have the configured number of entries, and each must
 * have counted every tick. There are three editions. The second renames and widens the count and
 * has another tick rate. The third cannot restore the saves of the other two. */
#define _DEFAULT_SOURCE
#include "ledger.h"

#include <tickwire/game.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef EDITION
#define EDITION 1
#endif

typedef struct Entry {
#if EDITION == 1
    uint32_t count;
#else
    uint8_t flags;
    uint64_t count;
#endif
} Entry;

static const tw_field entry_fields[] = {
#if EDITION == 1
    { TW_FIELD(Entry, count) },
#elif EDITION == 2
    { "total", .type = TW_U64, .offset = offsetof(Entry, count), .size = 8, .was = "count" },
#else
    { "count", .type = TW_STRING, .offset = offsetof(Entry, count), .size = 8 },
#endif
};

typedef struct Place {
    float x, y;
} Place;

/* One of every kind of field, for the admin API to read and write. */
typedef struct Relic {
    bool cursed;
    int64_t age;
    uint64_t mask;
    double weight;
    char motto[8];
    tw_entity maker;
    tw_quat turn;
    uint8_t runes[3];
    Place trail[2];
} Relic;

/* A client event. A player whose name is an order also runs that order on joining. */
typedef struct Order {
    char what[16];
} Order;

static const tw_field place_fields[] = { { TW_FIELD(Place, x) }, { TW_FIELD(Place, y) } };
static const tw_component Place_component = { TW_COMPONENT(Place, place_fields),
                                              .sync = TW_SYNC_ALL };
static const tw_field relic_fields[] = {
    { TW_FIELD(Relic, cursed) },
    { TW_FIELD(Relic, age) },
    { TW_FIELD(Relic, mask) },
    { TW_FIELD(Relic, weight) },
    { TW_FIELD(Relic, motto) },
    { TW_FIELD(Relic, maker), .as = TW_ENTITY },
    { TW_FIELD(Relic, turn) },
    { TW_FIELD(Relic, runes) },
    { TW_FIELD_OF(Relic, trail, Place) },
};
static const tw_field order_fields[] = { { TW_FIELD(Order, what) } };

static const tw_component Entry_component = { TW_COMPONENT(Entry, entry_fields) };
static const tw_component Relic_component = { TW_COMPONENT(Relic, relic_fields) };
static const tw_component Order_component = { TW_COMPONENT(Order, order_fields) };
static const tw_component Audited_component = { TW_TAG(Audited), .transient = 1 };
static const tw_component Jammed_component = { TW_TAG(Jammed), .transient = 1 };

static uint32_t entries_of(tw_world *world)
{
    return (uint32_t)tw_setting_number(world, "entries", 0, 1e6);
}

static void count(tw_chunk *chunk)
{
    Entry *entry = tw_write(chunk, Entry);
    for (uint32_t i = 0; i < chunk->count; i++)
        entry[i].count++;
}

static void pay(tw_chunk *chunk)
{
    Purse *purse = tw_write(chunk, Purse);
    for (uint32_t i = 0; i < chunk->count; i++)
        purse[i] = (Purse){ purse[i].coins + 1, EDITION, purse[i].luck };
}

static void count_correct(tw_chunk *chunk)
{
    const Entry *entry = tw_read(chunk, Entry);
    for (uint32_t i = 0; i < chunk->count; i++)
        *(uint32_t *)chunk->context += entry[i].count == tw_world_tick(chunk->world);
}

/* Runs once in each new, restored or reloaded world. */
static void audit(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    if (tw_count(world, Audited))
        return;
    tw_spawn(world, TW_WITH_TAG(Audited));
    uint32_t correct = 0;
    tw_each(world, .run = count_correct, .terms = TW_TERMS(TW_READ(Entry)), .context = &correct);
    char line[100];
    snprintf(line, sizeof line, "edition %d finds %u %s entries at tick %" PRIu64, EDITION, correct,
             correct == entries_of(world) ? "whole" : "TORN", tw_world_tick(world));
    tw_log(world, line);
}

static void block_while_file_exists(const char *file)
{
    while (access(file, F_OK) == 0)
        usleep(1000);
}

static void jam(tw_chunk *chunk)
{
    block_while_file_exists("jam");
    tw_despawn(chunk->world, chunk->entities[0]);
}

static void run_order(tw_world *world, const char *order)
{
    if (strcmp(order, "save") == 0)
        tw_session_save(world);
    else if (strcmp(order, "end") == 0)
        tw_session_end(world, "the ledger is closed");
    else if (strcmp(order, "jam") == 0)
        tw_spawn(world, TW_WITH_TAG(Jammed));
}

static void setup(tw_world *world)
{
    block_while_file_exists("jam-setup");
    tw_session_configure(
        world, &(tw_session_options){ .tick_rate = EDITION == 1 ? 60 : 50, .view_radius = 2.5F });
    tw_system_add(world, count, .terms = TW_TERMS(TW_WRITE(Entry)));
    tw_system_add(world, pay, .terms = TW_TERMS(TW_WRITE(Purse)));
    tw_system_add(world, audit, .after = "count");
    tw_system_add(world, jam, .terms = TW_TERMS(TW_HAS(Jammed)));
}

static void stop(tw_world *world)
{
    (void)world;
    block_while_file_exists("jam-stop");
}

/* The entries stand in a row along the x axis, one apart. */
static void start(tw_world *world)
{
    for (uint32_t i = 0, entries = entries_of(world); i < entries; i++)
        tw_spawn(world, TW_WITH(Entry, 0), TW_WITH(Place, (float)i, 0));
}

static const char *admit(tw_world *world, const tw_player *player)
{
    (void)world;
    return strcmp(player->name, "outlaw") == 0 ? "no outlaws" : NULL;
}

/* Does not use tw_log, which a dry run silences. */
static void away(tw_world *world, tw_entity player)
{
    fprintf(stderr, "%s is away\n", tw_get(world, player, tw_player)->name);
}

static void join(tw_world *world, tw_entity player)
{
    if (strcmp(tw_get(world, player, tw_player)->name, "settler") == 0)
        tw_add(world, player, tw_keep);
    tw_add(world, player, Purse);
    tw_add(world, player, Place);
    run_order(world, tw_get(world, player, tw_player)->name);
}

static void on_event(tw_world *world, const tw_event *event)
{
    const Order *order = event->data;
    run_order(world, order->what);
}

static const tw_component *const components[] = { &Entry_component,
                                                  &Place_component,
                                                  &Purse_component,
                                                  &Relic_component,
                                                  &Audited_component,
                                                  &Jammed_component,
                                                  NULL };
static const tw_component *const events[] = { &Order_component, NULL };
static const char *const settings[] = { "entries=10", NULL };

TW_GAME(.name = "ledger", .components = components, .position = &Place_component,
        .client_events = events, .settings = settings, .setup = setup, .start = start, .stop = stop,
        .admit = admit, .join = join, .away = away, .event = on_event);
