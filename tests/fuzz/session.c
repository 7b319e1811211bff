/* Whatever one client sends to a session: client packets, events and control messages. The session
 * must keep running, its game must see only values in range, and another client must not notice. */
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/script.h"

enum { SEND_RELIABLE, SEND_UNRELIABLE, TICK, LOSE, RESUME, VERBS };

typedef struct fuzz_state {
    rig *host;
    rig_client *bystander, *fuzzed;
} fuzz_state;

static fuzz_state open_session(const rig_client_options *fuzzed)
{
    rig *host = fuzz_rig_open(true);
    rig_client_options options = fuzz_rig_player("ann");
    rig_client *bystander = rig_join(host, &options);
    return (fuzz_state){ host, bystander, rig_join(host, fuzzed) };
}

static void execute(void *context, const command *next)
{
    fuzz_state *self = context;
    if (next->verb == TICK)
        rig_run(self->host, 1U + command_byte(next, 0) % 4);
    else if (next->verb == LOSE)
        rig_lose(self->fuzzed);
    else if (next->verb == RESUME)
        rig_resume(self->fuzzed);
    else
        rig_inject(self->fuzzed, RIG_UP,
                   next->verb == SEND_RELIABLE ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE, next->data,
                   next->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig_client_options options = fuzz_rig_player("bob");
    fuzz_state self = open_session(&options);
    rig_set_stalled(self.fuzzed, true);
    script_run(data, size, VERBS, execute, &self);
    rig_run(self.host, 3);

    REQUIRE(rig_state(self.bystander) == TW_CONNECTED);
    REQUIRE(tw_client_get_status(rig_mirror(self.bystander))->mismatches == 0);
    target_accepted += tw_count(rig_world(self.host), tw_player) == 2;
    rig_destroy(self.host);
    return 0;
}

static bool record(void *context, rig_direction direction, const message *payload)
{
    if (direction == RIG_UP)
        script_add(context, payload->kind == MESSAGE_RELIABLE ? SEND_RELIABLE : SEND_UNRELIABLE,
                   payload->data, payload->size);
    return true;
}

static void make_seed(seed_sink *emit, uint32_t ticks, uint32_t resume_at, double loss)
{
    script seed = { 0 };
    rig_client_options options = fuzz_rig_player("bob");
    options.tap = record;
    options.context = &seed;
    fuzz_state self = open_session(&options);
    rig_set_link(self.fuzzed, RIG_DOWN, &(link_conditions){ .loss = loss });
    tw_client_set_mode(rig_mirror(self.fuzzed), TW_INTERPOLATE | TW_PREDICT);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        script_add(&seed, TICK, NULL, 0);
        rig_step(self.host);
        if (tick != resume_at)
            continue;
        script_add(&seed, RESUME, NULL, 0);
        rig_resume(self.fuzzed);
    }
    rig_destroy(self.host);
    script_emit(&seed, emit);
}

void target_make_seeds(seed_sink *emit)
{
    make_seed(emit, 4, 0, 0);
    make_seed(emit, 9, 0, 0);
    make_seed(emit, 16, 7, 0);
    make_seed(emit, 24, 0, 0.3);
}
