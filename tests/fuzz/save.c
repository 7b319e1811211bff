/* Any bytes as a save, given a correct checksum so that they reach the parser. A world that is
 * restored must then tick, admit a player, and produce a valid save that can also be restored. */
#include "server/saves/checksum.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/target.h"

static save opened;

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
        array_free(&bytes);
        play(host, players[i], 5);
    }
    rig_destroy(host);
}
