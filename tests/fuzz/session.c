/* Whatever one client sends to a session: reports, inputs, events and control messages. The session
 * must go on, its game must see only values in range, and another client must not suffer. */
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/script.h"

enum { SEND_RELIABLY, SEND_UNRELIABLY, TICK, LOSE, RESUME, VERBS };

typedef struct scene {
    rig *host;
    rig_client *bystander, *suspect;
} scene;

static scene scene_open(const rig_client_options *suspect)
{
    rig *host = fuzz_rig_open(true);
    rig_client_options honest = fuzz_rig_player("ann");
    rig_client *bystander = rig_join(host, &honest);
    return (scene){ host, bystander, rig_join(host, suspect) };
}

static void perform(void *context, const cue *next)
{
    scene *self = context;
    if (next->verb == TICK)
        rig_run(self->host, 1U + cue_byte(next, 0) % 4);
    else if (next->verb == LOSE)
        rig_lose(self->suspect);
    else if (next->verb == RESUME)
        rig_resume(self->suspect);
    else
        rig_inject(self->suspect, RIG_UP,
                   next->verb == SEND_RELIABLY ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE, next->data,
                   next->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig_client_options options = fuzz_rig_player("bob");
    scene self = scene_open(&options);
    rig_set_stalled(self.suspect, true);
    script_play(data, size, VERBS, perform, &self);
    rig_run(self.host, 3);

    REQUIRE(rig_state(self.bystander) == TW_CONNECTED);
    REQUIRE(tw_client_get_status(rig_mirror(self.bystander))->mismatches == 0);
    target_accepted += tw_count(rig_world(self.host), tw_player) == 2;
    rig_destroy(self.host);
    return 0;
}

static bool record(void *context, rig_direction direction, const message *item)
{
    if (direction == RIG_UP)
        script_add(context, item->kind == MESSAGE_RELIABLE ? SEND_RELIABLY : SEND_UNRELIABLY,
                   item->data, item->size);
    return true;
}

static void sow_one(seed_keeper *keep, uint32_t ticks, uint32_t resume_at, double loss)
{
    script seed = { 0 };
    rig_client_options options = fuzz_rig_player("bob");
    options.tap = record;
    options.context = &seed;
    scene self = scene_open(&options);
    rig_set_link(self.suspect, RIG_DOWN, &(link_conditions){ .loss = loss });
    tw_client_set_mode(rig_mirror(self.suspect), TW_INTERPOLATE | TW_PREDICT);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        script_add(&seed, TICK, NULL, 0);
        rig_step(self.host);
        if (tick != resume_at)
            continue;
        script_add(&seed, RESUME, NULL, 0);
        rig_resume(self.suspect);
    }
    rig_destroy(self.host);
    script_keep(&seed, keep);
}

void target_sow(seed_keeper *keep)
{
    sow_one(keep, 4, 0, 0);
    sow_one(keep, 9, 0, 0);
    sow_one(keep, 16, 7, 0);
    sow_one(keep, 24, 0, 0.3);
}
