/* Whatever a server sends to the client's core: welcomes, snapshots, fragments, events, answers,
 * payloads and audits. All that a game could read is read after each poll. */
#include "client_lib/core/client.h"
#include "common/base/text.h"
#include "server/saves/save.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/script.h"

enum { RECEIVE_RELIABLE, RECEIVE_UNRELIABLE, POLL, SET_MODE, LOSE, READ_PATH, VERBS };

/* Bits of an input's first byte, above those of enum tw_mode. */
enum { MODES = TW_INTERPOLATE | TW_PREDICT, BINDS = 4, VERIFIES = 8 };

typedef struct fuzz_state {
    tw_client *client;
    uint64_t now_us;
    message_batch outbox;
} fuzz_state;

/* Copies, so that ASan checks the whole range. */
static void touch(const void *bytes, size_t size)
{
    static uint8_t sink[1 << 20];
    REQUIRE(size <= sizeof sink);
    if (size)
        memcpy(sink, bytes, size);
    __asm__ volatile("" : : "r"(sink) : "memory");
}

static void read_value(const tw_component *kind, const void *data)
{
    touch(data, kind->size);
    for (uint32_t i = 0; i < kind->field_count; i++) {
        tw_value value;
        if (tw_field_get(kind, data, kind->fields[i].name, &value) && value.type == TW_STRING)
            REQUIRE(text_valid_length(value.as.text, kind->fields[i].size - 1) ==
                    strlen(value.as.text));
    }
}

static void read_column(tw_client *client, const tw_component *kind)
{
    tw_column all;
    tw_client_column(client, kind, &all);
    void *newest = malloc(kind->size + 1);
    REQUIRE(newest);
    for (uint32_t i = 0; i < all.count; i++) {
        if (kind->size)
            read_value(kind, (const char *)all.values + (size_t)i * kind->size);
        REQUIRE(tw_client_get_component(client, all.entities[i], kind));
        tw_client_read_newest(client, all.entities[i], kind, newest);
    }
    free(newest);
    tw_client_bytes_of(client, kind->name);
}

static void read_change(const tw_change *change)
{
    const tw_payload *payload = change->data;
    if (change->kind == TW_EVENT || (change->kind == TW_ANSWERED && change->component))
        read_value(change->component, change->data);
    else if (change->kind == TW_REFUSED || change->kind == TW_UNANSWERED)
        REQUIRE(text_valid_length(change->data, strlen(change->data)) == strlen(change->data));
    else if (change->kind == TW_PROGRESS)
        REQUIRE(payload->received < payload->size && strlen(payload->name) <= TW_MAX_NAME);
    else if (change->kind == TW_PAYLOAD)
        REQUIRE(payload->received == payload->size && !((char *)payload->bytes)[payload->size]);
    else if (change->kind == TW_CONFIRMED)
        REQUIRE(*(const tw_entity *)change->data != change->entity);
}

static void read_everything(tw_client *client)
{
    for (const tw_change *change; (change = tw_client_next_change(client));)
        read_change(change);
    tw_column all;
    tw_client_column(client, NULL, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        tw_client_parent(client, all.entities[i]);
        tw_client_owns(client, all.entities[i]);
    }
    for (uint32_t i = 0; tw_client_component_at(client, i); i++)
        read_column(client, tw_client_component_at(client, i));
    read_column(client, &Spot_component);
    read_column(client, &Npc_component);
    read_column(client, &OldRoute_component);
    tw_client_column(client, &OldRoute_component, &all);
    for (const OldRoute *route = all.values; all.count--; route++)
        REQUIRE(route->leg_count <= 2 && route->stop_count <= 3 && memchr(route->name, 0, 3));
}

/* Plays as a program that knows the game only from the server's descriptions. */
static void play_by_name(tw_client *client)
{
    static const uint8_t zeros[1 << 20];
    const tw_client_status *status = tw_client_get_status(client);
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        if (step->input)
            touch(step->input, status->input->size);
        if (status->position)
            tw_client_predicted_component(client, step->entity, status->position);
    }
    if (status->input)
        tw_client_send_input(client, status->input, zeros);
    const tw_component *event = tw_client_event_named(client, "Shout");
    if (event)
        tw_client_send_event(client, event, zeros);
    if (event && status->tick % 4 == 1)
        tw_client_send_request(client, event, zeros);
    if (status->position)
        tw_client_spawn(client, 0, { status->position, NULL });
}

static void read_path(tw_client *client, const char *path)
{
    const tw_component *kind = tw_client_component_named(client, "Act");
    void *data = kind ? calloc(1, kind->size + 1) : NULL;
    tw_value value;
    if (data && tw_field_get(kind, data, path, &value))
        tw_field_set(kind, data, path, &value);
    free(data);
}

static bool binds;

static void finish_poll(fuzz_state *self, uint8_t wait)
{
    message_batch_clear(&self->outbox);
    client_send(self->client, self->now_us, &self->outbox);
    if (binds)
        fuzz_rig_play(NULL, self->client);
    else
        play_by_name(self->client);
    read_everything(self->client);
    client_next_send_us(self->client);
    self->now_us += 1000 * (uint64_t)(wait < 200 ? wait : (wait - 199) * 200);
    client_begin_poll(self->client);
}

static void execute(void *context, const command *next)
{
    fuzz_state *self = context;
    message_kind kind = next->verb == RECEIVE_RELIABLE ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE;
    if (next->verb == POLL)
        finish_poll(self, command_byte(next, 0));
    else if (next->verb == SET_MODE)
        tw_client_set_mode(self->client, command_byte(next, 0) & MODES);
    else if (next->verb == LOSE)
        client_set_resuming(self->client);
    else if (next->verb == READ_PATH)
        read_path(self->client, next->text);
    else
        client_receive(self->client, &(message){ kind, 0, self->now_us, next->data, next->size });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    binds = data[0] & BINDS;
    tw_client_options options = { .components =
                                      binds ? fuzz_rig_player("").client.components : NULL,
                                  .lenient = true, /* some of the corpus has no Route */
                                  .verify = data[0] & VERIFIES };
    fuzz_state self = { .client = client_create(&options, NULL) };
    REQUIRE(self.client);
    tw_client_set_mode(self.client, data[0] & MODES);
    script_run(data + 1, size - 1, VERBS, execute, &self);
    finish_poll(&self, 0);

    const tw_client_status *status = tw_client_get_status(self.client);
    target_accepted += client_state(self.client) == TW_CONNECTED && status->snapshots_received &&
                       (status->verified || !options.verify);
    client_free(self.client);
    message_batch_free(&self.outbox);
    return 0;
}

static bool record(void *context, rig_direction direction, const message *payload)
{
    if (direction == RIG_DOWN)
        script_add(context,
                   payload->kind == MESSAGE_RELIABLE ? RECEIVE_RELIABLE : RECEIVE_UNRELIABLE,
                   payload->data, payload->size);
    return true;
}

static bool save_and_restore(tw_world *old_world, tw_world *new_world, error *problem)
{
    save_bytes bytes = { 0 };
    save opened;
    REQUIRE(save_capture(old_world, &(save_label){ .game = "fuzzed" }, &bytes, problem));
    save_finish(&bytes);
    REQUIRE(save_open(&opened, &bytes, problem) == SAVE_VALID);
    bool restored = save_restore(&opened, new_world, (save_listener){ 0 }, problem);
    save_close(&opened);
    return restored;
}

typedef enum interruption { UNINTERRUPTED, RESUMED, RELOADED, INTERRUPTIONS } interruption;

static void make_seed(seed_sink *emit, uint8_t flags, uint32_t ticks, interruption midway)
{
    script seed = { 0 };
    REQUIRE(array_push(&seed, flags));
    rig_options game = fuzz_rig_options(flags % 5 == 0);
    if (flags % 2)
        game.settings = NULL; /* another tick rate, and so another schema */
    rig *host = fuzz_rig_open(flags % 5 == 0);
    rig_client_options options = fuzz_rig_player("ann");
    options.client.verify = flags & VERIFIES;
    options.without_features = flags % 4 == 3 ? FEATURES_ALL : 0;
    options.tap = record;
    options.context = &seed;
    rig_client *player = rig_join(host, &options);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        rig_step(host);
        script_add(&seed, POLL, &(uint8_t){ 100 }, 1);
        if (tick == ticks - 4 && midway == RELOADED)
            REQUIRE(rig_reload(host, &game, save_and_restore, &(error){ 0 }));
        if (tick == ticks - 4 && midway == RESUMED) {
            script_add(&seed, LOSE, NULL, 0);
            rig_resume(player);
        }
    }
    script_add_text(&seed, READ_PATH, "marks[1].x");
    script_add(&seed, SET_MODE, &(uint8_t){ flags + 1 }, 1);
    rig_destroy(host);
    script_emit(&seed, emit);
}

void target_make_seeds(seed_sink *emit)
{
    for (unsigned flags = 0; flags <= (MODES | BINDS | VERIFIES); flags++)
        make_seed(emit, (uint8_t)flags, flags & VERIFIES ? 22 : 14, flags % INTERRUPTIONS);
}
