/* Whatever one client sends to a session: client packets, events and control messages. And what
 * comes from other daemons, backends and the store: replies, game messages and characters. The
 * session must keep running, its game must see only values in range, and another client must not
 * notice. */
#include "protocol/wire/join.h"
#include "server/calls/game_message.h"
#include "server/calls/handoff.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/script.h"

enum { SEND_RELIABLE, SEND_UNRELIABLE, TICK, LOSE, RESUME, JSON, CHARACTER, VERBS };

typedef struct fuzz_state {
    rig *host;
    rig_client *bystander, *fuzzed;
    control_writer writer;
} fuzz_state;

static fuzz_state open_session(const rig_client_options *fuzzed)
{
    rig_options game = fuzz_rig_options_with_characters();
    rig *host = rig_create(&game, &(error){ 0 });
    REQUIRE(host);
    rig_client_options options = fuzz_rig_player(JOIN_ONCE_PREFIX "ann");
    rig_client *bystander = rig_join(host, &options);
    return (fuzz_state){ host, bystander, .fuzzed = rig_join(host, fuzzed) };
}

static void deliver_written(fuzz_state *self, message_kind kind)
{
    message item = control_as_message(&self->writer);
    item.kind = kind;
    rig_add_to_inbox(self->host, &item);
}

/* As each kind of game message, and as the reply to an open call. */
static void deliver_json(fuzz_state *self, const char *json)
{
    for (const tw_component *const *kind = tw_game_description.messages; *kind; kind++) {
        game_message_write(&self->writer, &(game_message){ "lobby", "", (*kind)->name, json });
        deliver_written(self, MESSAGE_GAME);
    }
    tw_reply reply = { tw_entity_find(rig_world(self->host), "call"), .body = json,
                       .body_size = strlen(json) };
    reply_write(&self->writer, &reply);
    deliver_written(self, MESSAGE_REPLY);
}

/* As a player who is transferred from another daemon. */
static void deliver_character(fuzz_state *self, const char *json)
{
    handoff_player player = { "cy", .character = json, .version = 2, .has_row = true, .login = 3 };
    const handoff_kind kinds[] = { HANDOFF_RESERVE, HANDOFF_ARRIVE };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        control_begin(&self->writer, "handoff", HANDOFF_KEYS);
        handoff_write(&self->writer, &(handoff){ kinds[i], 1, "lobby", .players = &player, 1 });
        deliver_written(self, MESSAGE_HANDOFF);
    }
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
    else if (next->verb == JSON)
        deliver_json(self, next->text);
    else if (next->verb == CHARACTER)
        deliver_character(self, next->text);
    else
        rig_inject(self->fuzzed, RIG_UP,
                   next->verb == SEND_RELIABLE ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE, next->data,
                   next->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig_client_options options = fuzz_rig_player(JOIN_ONCE_PREFIX "bob");
    fuzz_state self = open_session(&options);
    rig_set_stalled(self.fuzzed, true);
    script_run(data, size, VERBS, execute, &self);
    rig_run(self.host, 3);

    REQUIRE(rig_state(self.bystander) == TW_CONNECTED);
    REQUIRE(tw_client_get_status(rig_mirror(self.bystander))->mismatches == 0);
    target_accepted += tw_count(rig_world(self.host), tw_player) >= 2 &&
                       !strstr(rig_log(self.host), "cannot be loaded");
    rig_destroy(self.host);
    control_writer_free(&self.writer);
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
    rig_client_options options = fuzz_rig_player(JOIN_ONCE_PREFIX "bob");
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

#define ROUTE "\"legs\":[{\"end\":{\"x\":1e2},\"tolls\":[3,4]}],\"stops\":[1,2],\"name\":\"east\""
#define NPC                                                                                    \
    "\"bowing\":true,\"mood\":-2,\"debt\":\"-5\",\"fans\":7,\"weight\":0.1,\"partner\":\"1\"," \
    "\"pose\":{\"x\":0,\"y\":0,\"z\":0,\"w\":1},\"title\":\"clown\",\"balls\":[1,2,3]"

void target_make_seeds(seed_sink *emit)
{
    make_seed(emit, 4, 0, 0);
    make_seed(emit, 9, 0, 0);
    make_seed(emit, 16, 7, 0);
    make_seed(emit, 24, 0, 0.3);

    script seed = { 0 };
    script_add(&seed, TICK, &(uint8_t){ 3 }, 1);
    script_add(&seed, TICK, &(uint8_t){ 3 }, 1);
    script_add_text(&seed, JSON,
                    "{" ROUTE ",\"words\":\"ol\\u00e9\",\"from\":[{\"x\":1}]," NPC "}");
    script_emit(&seed, emit);
    script_add_text(&seed, CHARACTER,
                    "{\"version\":0,\"entities\":[{\"components\":{\"Route\":{" ROUTE "}}},"
                    "{\"parent\":1,\"owned\":true,\"timer\":0.2,\"components\":{\"Act\":{" NPC
                    "}}}]}");
    script_emit(&seed, emit);
}
