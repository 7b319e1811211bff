/* Any bytes as a save, given a correct checksum so that they reach the parser. A world that is
 * restored must then tick, admit a player, and produce a valid save that can also be restored.
 * Then it passes through a game that has no place for most of it, and comes back. */
#include "server/ecs/host.h"
#include "server/saves/checksum.h"
#include "server/saves/retained_items.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/target.h"

static save opened;

/* The game after a careless edit: a Spot and a Route of other shapes, and nothing else. */
typedef struct OddSpot {
    double x[2];
    char y[4];
} OddSpot;

static const tw_field odd_fields[] = { { TW_FIELD(OddSpot, x) }, { TW_FIELD(OddSpot, y) } };
static const tw_component odd_spot = { TW_DESCRIBE_("Spot", odd_fields, 2, sizeof(OddSpot), 8) };
static const tw_component *const odd_components[] = { &odd_spot, &OldRoute_component, NULL };

/* Its `migrate`. A value that is taken need not fit. */
static bool take_values(tw_world *world, const ecs_saved_values *saved, error *problem)
{
    (void)world;
    (void)problem;
    tw_entity holders[64];
    uint32_t count = saved->list(saved->context, "Spot", holders, COUNT_OF(holders));
    for (uint32_t i = 0; i < count && i < COUNT_OF(holders); i++) {
        saved->take(saved->context, holders[i], "Spot.y", &(tw_value){ 0 });
        saved->take(saved->context, holders[i], "Npc", &(tw_value){ 0 });
    }
    return true;
}

static void check_item(void *unused, const retained_item *item)
{
    (void)unused;
    REQUIRE(item->count && (item->relation || item->value));
}

/* Replaces the bytes with the odd game's save of them, if that game takes them. */
static void pass_through_odd_game(save_bytes *bytes)
{
    error problem;
    save_bytes copy = { 0 };
    REQUIRE(array_extend(&copy, bytes->count));
    memcpy(copy.items, bytes->items, bytes->count);
    save_finish(&copy);
    if (save_open(&opened, &copy, &problem) != SAVE_VALID)
        return;
    tw_world *world = tw_world_create(&(tw_world_options){ .components = odd_components }, NULL, 0);
    if (save_restore_with(&opened, world, take_values, (save_listener){ 0 }, &problem)) {
        retained_list(world, 0, check_item, NULL);
        retained_discard(world, "Spot:bytes");
        REQUIRE(save_capture(world, &opened.label, bytes, &problem));
    }
    tw_world_destroy(world);
    save_close(&opened);
}

static bool restore(tw_world *old_world, tw_world *new_world, error *problem)
{
    (void)old_world;
    return save_restore(&opened, new_world, (save_listener){ 0 }, problem);
}

/* Takes ownership of the bytes. */
static bool load(rig *host, save_bytes *bytes)
{
    error problem;
    save_finish(bytes);
    if (save_open(&opened, bytes, &problem) != SAVE_VALID)
        return false;
    rig_options options = fuzz_rig_options(false);
    bool loaded = rig_reload(host, &options, restore, &problem);
    save_close(&opened);
    return loaded;
}

static save_bytes capture(rig *host)
{
    save_bytes bytes = { 0 };
    save_label label = { "fuzzed", (const char *const[]){ "acts=2", NULL }, .kept = true };
    REQUIRE(save_capture(rig_world(host), &label, &bytes, &(error){ 0 }));
    return bytes;
}

static void play(rig *host, const char *id, uint32_t ticks)
{
    rig_client_options options = fuzz_rig_player(id);
    rig_join(host, &options);
    rig_run(host, ticks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < CHECKSUM_BYTES)
        return 0;
    save_bytes bytes = { 0 };
    REQUIRE(array_extend(&bytes, size));
    memcpy(bytes.items, data, size);

    rig *host = fuzz_rig_open(false);
    if (load(host, &bytes)) {
        play(host, "ann", 5);
        bytes = capture(host);
        REQUIRE(load(host, &bytes));
        rig_step(host);
        bytes = capture(host);
        pass_through_odd_game(&bytes);
        if (load(host, &bytes))
            rig_step(host);
        target_accepted++;
    }
    rig_destroy(host);
    return 0;
}

void target_make_seeds(seed_sink *emit)
{
    rig *host = fuzz_rig_open(false);
    const char *const players[] = { "ann", "bob", "ann" };
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        save_bytes bytes = capture(host);
        emit(bytes.items, bytes.count);
        pass_through_odd_game(&bytes);
        emit(bytes.items, bytes.count);
        array_free(&bytes);
        play(host, players[i], 5);
    }
    rig_destroy(host);
}
