/* A journal or a recording. Any bytes are read as a file. They are also taken as a script, whose
 * records get correct checksums so that they reach what parses them: checkpoints and steps. If the
 * file is closed, it is shown to a spectator and rewound. Otherwise its session is recovered. */
#include "server/calls/handoff.h"
#include "server/hosting/replay/playback.h"
#include "server/journal/contents.h"
#include "server/journal/secrets.h"
#include "server/saves/checksum.h"
#include "server/session/replay/edits.h"
#include "server/session/replay/steps.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/fuzz/script.h"

/* Below these, a verb is the kind of a record. */
enum {
    RAW = 0, /* bytes between the records */
    UNKNOWN = JOURNAL_CLOSED + 1,
    EXACT, /* a checkpoint with these bytes, and the world of the seeds */
    ITEM,  /* a kind and a payload; those in a row make one record of steps */
    VERBS
};

static const secrets_key secret = { "the state directory's" };
static const journal_key key = { "any key" };

/* The game that was recorded. */

typedef struct recorded_game {
    rig *host;
    rig_client *ann, *bob;
    session_record record;
} recorded_game;

/* Plays up to the checkpoint. Cy is left waiting for a character. */
static void start_game(recorded_game *self)
{
    rig_options game = fuzz_rig_options_with_characters();
    rig_client_options ann = fuzz_rig_player(JOIN_ONCE_PREFIX "ann"),
                       bob = fuzz_rig_player(JOIN_ONCE_PREFIX "bob"), cy = fuzz_rig_player("cy");
    error problem;
    *self = (recorded_game){ .host = rig_create(&game, &problem) };
    self->ann = rig_join(self->host, &ann);
    self->bob = rig_join(self->host, &bob);
    rig_join(self->host, &cy);
    rig_run(self->host, 7);
    REQUIRE(session_record_start(rig_session(self->host), &self->record, &problem));
}

static save_bytes capture_with(const uint8_t *exact, size_t size)
{
    static recorded_game game;
    if (!game.host)
        start_game(&game);
    save_bytes bytes = { 0 };
    save_label label = { "fuzzed", .exact = exact, .exact_size = size };
    REQUIRE(save_capture(rig_world(game.host), &label, &bytes, &(error){ 0 }));
    return bytes;
}

/* Writing the file. */

typedef struct file_writer {
    byte_writer file, steps;
} file_writer;

static void add_record(byte_array *file, journal_kind kind, journal_bytes payload)
{
    uint32_t at = file->count;
    REQUIRE(array_extend(file, at + journal_record_size(&payload, 1)));
    journal_write_record(file->items + at, &key, kind, &payload, 1);
}

static void add_checkpoint(byte_array *file, save_bytes bytes)
{
    if (bytes.count >= CHECKSUM_BYTES)
        save_finish(&bytes);
    add_record(file, JOURNAL_CHECKPOINT, (journal_bytes){ bytes.items, bytes.count });
}

static void end_steps(file_writer *self)
{
    byte_array *steps = &self->steps.bytes;
    if (steps->count)
        add_record(&self->file.bytes, JOURNAL_STEPS, (journal_bytes){ steps->items, steps->count });
    array_free(steps);
}

static void execute(void *context, const command *next)
{
    file_writer *self = context;
    if (next->verb == ITEM) {
        message payload = command_rest(next, 0);
        bytes_put_number(&self->steps, command_byte(next, 0));
        bytes_put_block(&self->steps, payload.data, payload.size);
        return;
    }
    end_steps(self);
    if (next->verb == RAW) {
        bytes_put(&self->file, next->data, next->size);
    } else if (next->verb == EXACT) {
        save_bytes bytes = capture_with(next->data, next->size);
        add_checkpoint(&self->file.bytes, bytes);
        array_free(&bytes);
    } else if (next->verb == JOURNAL_CHECKPOINT) {
        add_checkpoint(&self->file.bytes,
                       (save_bytes){ next->data, .count = (uint32_t)next->size });
    } else {
        add_record(&self->file.bytes, next->verb, (journal_bytes){ next->data, next->size });
    }
}

/* Reading it. */

static bool is_within(journal_bytes part, const uint8_t *data, size_t size)
{
    const uint8_t *start = part.data;
    return !part.size || (start >= data && part.size <= size - (size_t)(start - data));
}

static void read_records(journal_reader reader, const journal_contents *contents)
{
    secrets_buffer plain = { 0 };
    journal_record record;
    journal_status status;
    while ((status = journal_read(&reader, &record)) == JOURNAL_RECORD) {
        REQUIRE(is_within(record.payload, reader.bytes, reader.size));
        if (record.kind == JOURNAL_SECRETS)
            secrets_open(&secret, record.payload, &plain);
    }
    REQUIRE(status == contents->ending && reader.offset == contents->size);
    array_free(&plain);
}

static bool read_journal(const uint8_t *data, size_t size)
{
    journal_contents contents;
    error problem = { 0 };
    contents_status status =
        journal_contents_read(&contents, (journal_bytes){ data, size }, &problem);
    REQUIRE(status == CONTENTS_VALID || *problem.text);
    if (status != CONTENTS_VALID)
        return false;
    REQUIRE(contents.size <= size && is_within(contents.checkpoint, data, size));
    read_records(contents.steps, &contents);
    for (uint32_t i = 0; i < contents.pending.count; i++)
        REQUIRE(contents.pending.items[i].kind < PENDING_SETTLED);
    journal_contents_free(&contents);
    return true;
}

/* Playing it. */

static void play_to_spectator(session_runner *runner)
{
    playback *self = runner->playback;
    REQUIRE(join_write(&runner->inbox, 1, 0, &(join_request){ .max_packet_size = 1000 }));
    while (playback_step(runner, true)) {
        session_show(runner->session, &self->spectators, 0, &runner->inbox, &runner->outbox);
        message_batch_clear(&runner->inbox);
    }
    playback_seek(runner, self->first_tick + 2, UINT64_MAX);
}

static bool recover(session_runner *runner)
{
    error problem;
    REQUIRE(session_give_secrets(runner->session, (const uint8_t *)"\1\2a", 4));
    while (playback_step(runner, true))
        continue;
    return !runner->playback->has_failed && session_go_live(runner->session, 1, &problem) &&
           session_tick(runner->session, 0, &runner->inbox, &runner->outbox, &problem);
}

/* Returns whether it played to the end with no difference. */
static bool play(session_runner *runner)
{
    const playback *self = runner->playback;
    if (self->is_closed)
        play_to_spectator(runner);
    else if (!recover(runner))
        return false;
    return !*self->difference.text && self->last_tick > self->first_tick;
}

static bool open_and_play(const char *path)
{
    static const char *const no_settings[] = { NULL };
    static const manager_config config = { .settings = no_settings };
    tw_game game = fuzz_rig_options_with_characters().game;
    session_runner runner;
    REQUIRE(runner_init(&runner, "default", &config, NULL, NULL));
    runner.game = &(loaded_game){ .description = &game };
    bool is_played = playback_open(&runner, path, &(error){ 0 }) && play(&runner);
    loader_destroy_session(runner.session);
    runner.session = NULL;
    playback_close(&runner);
    runner_free(&runner);
    return is_played;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    log_set_level(LOG_ERROR);
    read_journal(data, size);

    file_writer writer = { 0 };
    byte_array *file = &writer.file.bytes;
    REQUIRE(array_extend(file, JOURNAL_PREAMBLE_BYTES));
    journal_write_preamble(file->items, &key);
    script_run(data, size, VERBS, execute, &writer);
    end_steps(&writer);
    bool is_read = read_journal(file->items, file->count);
    target_accepted +=
        open_and_play(script_write_file("recording", file->items, file->count)) && is_read;
    array_free(file);
    return 0;
}

/* Seeds. */

static void add_start(script *seed, recorded_game *game, bool with_world)
{
    control_writer header = { 0 };
    journal_header_write(&(journal_header){ "default", 1, 2, .boot = 3 }, &header);
    script_add(seed, JOURNAL_HEADER, header.bytes.items, header.bytes.count);
    control_writer_free(&header);

    byte_array *exact = &game->record.steps;
    REQUIRE(session_capture(rig_session(game->host), &game->record, &(error){ 0 }));
    save_bytes whole = capture_with(exact->items, exact->count);
    if (with_world)
        script_add(seed, JOURNAL_CHECKPOINT, whole.items, whole.count);
    else
        script_add(seed, EXACT, exact->items, exact->count);
    array_free(&whole);
    exact->count = 0;

    uint8_t saves[JOURNAL_SAVES_BYTES];
    journal_saves_write((journal_saves){ 4, 5 }, saves);
    script_add(seed, JOURNAL_SAVES, saves, sizeof saves);
}

static void add_end(script *seed, bool is_closed)
{
    uint8_t pending[PENDING_HEAD_BYTES + 4] = { 0 };
    for (pending_kind kind = 0; kind < PENDING_KINDS; kind++) {
        pending_write_head(&(pending_message){ kind, 6, .transfer = 7 }, pending);
        script_add(seed, JOURNAL_PENDING, pending, sizeof pending);
    }
    secrets_buffer sealed = { 0 };
    REQUIRE(secrets_seal(&secret, (journal_bytes){ "token", 5 }, &sealed));
    script_add(seed, JOURNAL_SECRETS, sealed.items, sealed.count);
    array_free(&sealed);
    if (is_closed)
        script_add(seed, JOURNAL_CLOSED, NULL, 0);
    script_add(seed, RAW, (uint8_t[JOURNAL_SPARE_BYTES]){ 0 }, JOURNAL_SPARE_BYTES);
}

static void just_play(recorded_game *game)
{
    rig_run(game->host, 3);
}

static void lose_and_resume(recorded_game *game)
{
    rig_lose(game->bob);
    rig_step(game->host);
    rig_resume(game->bob);
    rig_leave(game->ann);
    rig_join(game->host, &(rig_client_options){ 0 });
}

static void make_edits(recorded_game *game)
{
    tw_entity star = tw_entity_find(rig_world(game->host), "star");
    edit edits[] = {
        { EDIT_SPAWN, .text = "cub", { TW_WITH(Spot, .x = 1) }, true, true, star },
        { EDIT_CHANGE, star, .parts = { TW_WITH(Route, .fare = 2) } },
        { EDIT_EVENT, .parts = { TW_WITH(Shout, .words = "hi") } },
        { EDIT_MESSAGE, .parts = { TW_WITH(Route, .name = "west") } },
        { EDIT_KICK, rig_player(game->bob), .text = "no" },
        { EDIT_DESPAWN, .entity = star },
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        REQUIRE(session_edit(rig_session(game->host), &edits[i], &(error){ 0 }));
}

static void send_each_handoff(recorded_game *game)
{
    handoff_player cy = { "cy", .entity = rig_player(game->bob), .version = 2, .connection = 3,
                          .character = "{\"entities\":[{\"components\":{\"Act\":{\"laps\":1}}}]}" };
    control_writer writer = { 0 };
    for (handoff_kind kind = HANDOFF_RESERVE; kind < HANDOFF_KINDS; kind++) {
        control_begin(&writer, "handoff", HANDOFF_KEYS);
        handoff_write(&writer, &(handoff){ kind, 1, "lobby", .players = &cy, 1 });
        rig_add_to_inbox(game->host, &(message){ MESSAGE_HANDOFF, .data = writer.bytes.items,
                                                 .size = writer.bytes.count });
    }
    control_writer_free(&writer);
}

enum { WITH_WORLD = 1, CLOSED = 2 };

static void make_seed(seed_sink *emit, void (*act)(recorded_game *game), unsigned flags)
{
    script seed = { 0 };
    recorded_game game;
    start_game(&game);
    add_start(&seed, &game, flags & WITH_WORLD);
    act(&game);
    rig_run(game.host, 3);
    rig_destroy(game.host);

    step_item item;
    byte_reader steps = { game.record.steps.items, .left = game.record.steps.count };
    while (steps_next_item(&steps, &item))
        script_add_with(&seed, ITEM, (uint8_t)item.kind, item.payload.at, item.payload.left);
    add_end(&seed, flags & CLOSED);
    script_emit(&seed, emit);
    array_free(&game.record.steps);
    array_free(&game.record.secrets);
}

void target_make_seeds(seed_sink *emit)
{
    make_seed(emit, just_play, WITH_WORLD);
    make_seed(emit, just_play, CLOSED);
    make_seed(emit, lose_and_resume, 0);
    make_seed(emit, make_edits, CLOSED);
    make_seed(emit, send_each_handoff, 0);
}
