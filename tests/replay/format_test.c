/* What a journal of version 1 holds cannot change. version_1.steps has a save, a checkpoint and the
 * steps of the game below, each as a block. The game has a component of each shape that is hashed
 * in its own way, and its future depends on each part of a checkpoint. Neither may be edited. */
#include "server/calls/handoff.h"
#include "server/session/replay/edits.h"
#include "server/session/state.h"
#include "tests/sim/recovery.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>

typedef struct Place {
    float x, y;
} Place;

typedef struct Stick {
    int16_t x;
} Stick;

typedef struct Sum {
    uint32_t value;
} Sum;

typedef struct Wide {
    uint8_t first;
    uint32_t rest[6];
} Wide;

typedef struct Bag {
    char name[10];
    uint16_t count;
    uint32_t items[4];
} Bag;

static const tw_field place_fields[] = { { TW_FIELD(Place, x) }, { TW_FIELD(Place, y) } };
static const tw_field stick_fields[] = { { TW_FIELD(Stick, x) } };
static const tw_field sum_fields[] = { { TW_FIELD(Sum, value) } };
static const tw_field wide_fields[] = { { TW_FIELD(Wide, first) }, { TW_FIELD(Wide, rest) } };
static const tw_field bag_fields[] = { { TW_FIELD(Bag, name) },
                                       { TW_FIELD(Bag, items), TW_COUNTED_BY(Bag, count) } };

static const tw_component Place_component = { TW_COMPONENT(Place, place_fields), .rewound = true,
                                              .sync = TW_SYNC_ALL };
static const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };
static const tw_component Sum_component = { TW_COMPONENT(Sum, sum_fields), .transient = true };
static const tw_component Wide_component = { TW_COMPONENT(Wide, wide_fields) };
static const tw_component Bag_component = { TW_COMPONENT(Bag, bag_fields) };
static const tw_component Lit_component = { TW_TAG(Lit), .storage = TW_SPARSE };
static const tw_relation Follows = { TW_RELATION(Follows), .fragmenting = true };

static void note(tw_world *world, uint64_t number)
{
    Sum *sum = tw_get_mut(world, tw_single(world, Sum), Sum);
    sum->value = sum->value * 31 + (uint32_t)number;
}

static void note_hits(tw_world *world, const tw_hit *hits, uint32_t count)
{
    for (uint32_t i = 0; i < count && i < 3; i++)
        note(world, hits[i].entity + (uint64_t)(hits[i].distance * 16));
}

static tw_entity spawn_thing(tw_world *world)
{
    uint32_t number = (uint32_t)(tw_random(world) % 32);
    tw_entity thing = tw_spawn(world, TW_WITH(Place, (float)number, (float)(number % 3)));
    if (number % 2)
        tw_set(world, thing, Wide, (uint8_t)number, { [5] = number });
    if (number % 3)
        tw_set(world, thing, Bag, "bag", 2, { 7, number });
    if (number % 5)
        tw_add(world, thing, Lit);
    else
        tw_pair_add(world, thing, &Follows, tw_single(world, Sum));
    return thing;
}

static void move(tw_chunk *chunk)
{
    Place *places = tw_write(chunk, Place);
    for (uint32_t i = 0; i < chunk->count; i++)
        places[i].x += (float)(tw_random(chunk->world) % 3) - 1;
}

static void note_changes(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        note(chunk->world, chunk->entities[i]);
}

static void look(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    tw_hit hits[3];
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = chunk->entities[i];
        note_hits(world, hits, tw_spatial_search(world, hits, 3, .at = { 9 }, .radius = 20));
        tw_send_seen(world, hits[0].entity, Bag, "seen", 1, { i });
        note_hits(world, hits, tw_rewind_search(world, player, hits, 3, .radius = 30));
        const tw_connection *link = tw_player_connection(world, player);
        note(world, link ? link->late_inputs + link->bytes_per_second : 0);
    }
}

static void setup(tw_world *world)
{
    tw_system_add(world, note_changes, .terms = TW_TERMS(TW_CHANGED(Wide)), .every = 7);
    tw_system_add(world, look, .terms = TW_TERMS(TW_HAS(tw_player)));
    tw_system_add(world, move, .terms = TW_TERMS(TW_WRITE(Place)));
}

static void spawn_under_timer(tw_world *world, double seconds)
{
    tw_entity timer = tw_timer_start(world, seconds);
    tw_set_parent(world, spawn_thing(world), timer);
}

static void start(tw_world *world)
{
    tw_spawn(world, TW_WITH(Sum, 1));
    for (int i = 1; i <= 12; i++)
        spawn_under_timer(world, i * 0.125);
}

static void on_timer(tw_world *world, tw_entity timer)
{
    note(world, timer);
    spawn_under_timer(world, 1);
}

static void on_event(tw_world *world, const tw_event *received)
{
    tw_topic_subscribe(world, "news");
    tw_set(world, tw_http(world, .url = "http://localhost/"), Stick, 1);
    if (received->player)
        tw_send(world, received->player, Bag, "got", 0, { 0 });
}

static void on_reply(tw_world *world, const tw_reply *reply)
{
    note(world, reply->outcome);
}

static void on_message(tw_world *world, const tw_message *received)
{
    note(world, tw_message_as(received, Sum)->value);
}

static const tw_game GAME = {
    .description_size = sizeof(tw_game),
    .name = "rig",
    .components = TW_COMPONENTS(&Place_component, &Stick_component, &Sum_component, &Wide_component,
                                &Bag_component, &Lit_component),
    .relations = TW_RELATIONS(&Follows),
    .position = &Place_component,
    .input = &Stick_component,
    .server_events = TW_COMPONENTS(&Bag_component),
    .client_events = TW_COMPONENTS(&Wide_component),
    .messages = TW_COMPONENTS(&Sum_component),
    .setup = setup,
    .start = start,
    .timer = on_timer,
    .event = on_event,
    .reply = on_reply,
    .message = on_message,
};

static recovery pinned;
static error problem;

static void take_block(byte_reader *file, byte_array *into)
{
    byte_reader block = bytes_get_block(file);
    cr_assert(block.left && array_extend(into, block.left));
    memcpy(into->items, block.at, block.left);
}

static void read_pinned(void)
{
    static uint8_t bytes[1 << 16];
    FILE *stream = fopen(PINNED_STEPS, "rb");
    cr_assert(stream);
    byte_reader file = { bytes, .left = fread(bytes, 1, sizeof bytes, stream) };
    fclose(stream);
    take_block(&file, (byte_array *)&pinned.world);
    take_block(&file, &pinned.exact);
    take_block(&file, &pinned.record.steps);
}

static void free_pinned(void)
{
    recovery_free(&pinned);
}

TestSuite(format, .init = read_pinned, .fini = free_pinned);

static void expect_replay_of(const tw_game *game)
{
    session *replayed = recovery_replay(&pinned, (session_config){ .game = game }, &problem);
    cr_assert(replayed, "%s", problem.text);
    session_stats stats = session_statistics(replayed);
    cr_expect(stats.tick == 90 && stats.players == 3, "tick %d", (int)stats.tick);
    session_destroy(replayed);
}

Test(format, version_1_replays_with_every_hash)
{
    expect_replay_of(&GAME);
}

/* As when a later program adds a component of its own. */
Test(format, components_may_have_other_numbers)
{
    static const tw_component Unused_component = { TW_TAG(Unused) };
    tw_game game = GAME;
    game.components =
        TW_COMPONENTS(&Unused_component, &Place_component, &Stick_component, &Sum_component,
                      &Wide_component, &Bag_component, &Lit_component);
    expect_replay_of(&game);
}

Test(format, what_a_later_program_adds_is_skipped)
{
    static const uint8_t item[] = { 100, 1, 42 };
    byte_array *steps = &pinned.record.steps;
    size_t head = 2 + (size_t)steps->items[1], rest = steps->count - head;
    cr_assert(array_push(&pinned.exact, 42) && array_extend(steps, steps->count + sizeof item));
    memmove(steps->items + head + sizeof item, steps->items + head, rest);
    memcpy(steps->items + head, item, sizeof item);
    expect_replay_of(&GAME);
}

Test(format, a_later_version_is_refused)
{
    pinned.exact.items[0] = 2;
    cr_assert_null(recovery_replay(&pinned, (session_config){ .game = &GAME }, &problem));
    cr_expect_str_eq(problem.text,
                     "the checkpoint is of version 2, and this program reads up to version 1");
}

#define EXPECT_FROM_ZERO(...)                                   \
    do {                                                        \
        const int numbers[] = { __VA_ARGS__ };                  \
        for (int i = 0; i < (int)COUNT_OF(numbers); i++)        \
            cr_expect_eq(numbers[i], i, "in %s", #__VA_ARGS__); \
    } while (0)

Test(format, enums_keep_their_numbers)
{
    EXPECT_FROM_ZERO(SLOT_AWAY, SLOT_CONNECTED, SLOT_WELCOMED, SLOT_PLAYING);
    EXPECT_FROM_ZERO(CLOSE_NONE, CLOSE_STALLED, CLOSE_DROPPED, CLOSE_EVICTED);
    EXPECT_FROM_ZERO(TO_PLAYER, TO_LOGIN, TO_ALL, TO_VIEWERS);
    EXPECT_FROM_ZERO(0, STAGE_ENDING - STAGE_RUNNING, STAGE_ENDED - STAGE_RUNNING);
    EXPECT_FROM_ZERO(TRANSPORT_ENET, TRANSPORT_WEBSOCKET, TRANSPORT_WEBTRANSPORT);
    EXPECT_FROM_ZERO(FEATURE_IDLE, FEATURE_LISTS, FEATURE_REQUESTS, FEATURE_PAYLOADS,
                     FEATURE_ADAPTIVE_CODING, FEATURE_TRANSFERS);
    EXPECT_FROM_ZERO(MESSAGE_OPEN, MESSAGE_RELIABLE, MESSAGE_UNRELIABLE, MESSAGE_CLOSE,
                     MESSAGE_LOST, MESSAGE_CALL, MESSAGE_REPLY, MESSAGE_GAME, MESSAGE_HANDOFF);
    EXPECT_FROM_ZERO(EDIT_SPAWN, EDIT_CHANGE, EDIT_DESPAWN, EDIT_KICK, EDIT_EVENT, EDIT_MESSAGE,
                     EDIT_RESTART);
    EXPECT_FROM_ZERO(HANDOFF_TRANSFER, HANDOFF_RESERVED, HANDOFF_DEPARTED, HANDOFF_CLAIM,
                     HANDOFF_CHECK, HANDOFF_AUTOSAVE, HANDOFF_KEEP, HANDOFF_LEFT, HANDOFF_RELEASED,
                     HANDOFF_LOGGED_OUT, HANDOFF_RESERVE, HANDOFF_CANCEL, HANDOFF_DEPART,
                     HANDOFF_ARRIVE, HANDOFF_SETTLED, HANDOFF_CLAIMED, HANDOFF_CHECKED,
                     HANDOFF_RELEASE, HANDOFF_QUIT);
}
