#include "server/session/replay/checkpoint.h"

#include "server/calls/directory_call.h"
#include "server/calls/game_message.h"
#include "server/ecs/order.h"
#include "server/session/replay/checkpoint_players.h"
#include "server/session/replay/checkpoint_world.h"

#include <inttypes.h>

/* Of the checkpoint, and of the steps that follow it. Every later program must read version 1, so
 * new state goes at the very end, and is read only if bytes are left. Earlier programs ignore it.
 * Any other change, to a hash too, needs a new version beside this one. */
enum { CHECKPOINT_VERSION = 1 };

static void serialize_config(session *self, serializer *stream)
{
    if (stream->writer)
        bytes_put_text(stream->writer, self->config.name ? self->config.name : "");
    else
        serialize_text(stream, self->recorded_name, sizeof self->recorded_name);
    SERIALIZE(stream, self->config.seed, UINT64_MAX);
    SERIALIZE(stream, self->config.run, UINT64_MAX);
    SERIALIZE(stream, self->config.max_players, UINT32_MAX);
    SERIALIZE(stream, self->config.max_entities, TW_MAX_ENTITIES);
    SERIALIZE(stream, self->is_new, true);

    uint32_t count = serialize_count(stream, self->settings.pairs.count);
    for (uint32_t i = 0; i < count; i++) {
        if (stream->writer)
            bytes_put_text(stream->writer, self->settings.pairs.items[i]);
        else
            stream->out_of_memory |=
                !settings_override(&self->settings, bytes_get_text(&stream->reader));
    }
}

static void serialize_timers(session *self, serializer *stream)
{
    SERIALIZE(stream, self->next_timer, UINT64_MAX);
    if (!stream->writer)
        self->timers.count = 0;
    SERIALIZE_LENGTH(stream, &self->timers);
    for (uint32_t i = 0; i < self->timers.count; i++) {
        SERIALIZE(stream, self->timers.items[i].due_tick, UINT64_MAX);
        SERIALIZE(stream, self->timers.items[i].sequence, UINT64_MAX);
        SERIALIZE(stream, self->timers.items[i].entity, UINT64_MAX);
    }
    if (!self->game.timer)
        self->timers.count = 0;
}

static void serialize_progress(session *self, serializer *stream)
{
    uint64_t stage =
        serialize_number(stream, self->stage - STAGE_RUNNING, STAGE_ENDED - STAGE_RUNNING);
    self->stage = (session_stage)(STAGE_RUNNING + stage);
    if (self->stage != STAGE_RUNNING)
        serialize_error(stream, &self->end_reason);
    SERIALIZE(stream, self->has_ticked, true);
    SERIALIZE(stream, self->wants_recording, true);
    SERIALIZE(stream, self->all_departed, true);
    SERIALIZE(stream, self->all_characters_written, true);
    SERIALIZE(stream, self->reloads, UINT64_MAX);
    SERIALIZE(stream, self->logins, UINT64_MAX);
    SERIALIZE(stream, self->streams_schema_id, UINT64_MAX);
}

static void serialize_topics(session *self, serializer *stream)
{
    serialize_keys(stream, &self->topics);
    for (uint32_t at = 0; !stream->writer && at < self->topics.capacity; at++)
        if (self->topics.cells[at].key)
            self->topic_mask |= topic_bit(self->topics.cells[at].key);
}

static void serialize_label(session *self, serializer *stream)
{
    char label[DIRECTORY_MAX_LABEL + 1];
    snprintf(label, sizeof label, "%s", self->label ? self->label : "");
    serialize_text(stream, label, sizeof label);
    if (!stream->writer && !tw_session_label(self->world, *label ? label : NULL))
        stream->reader.failed = true;
}

static void serialize_state(session *self, serializer *stream, byte_array *secrets)
{
    checkpoint_serialize_world(self, stream);
    checkpoint_serialize_players(self, stream, secrets);
    serialize_timers(self, stream);
    serialize_progress(self, stream);
    serialize_topics(self, stream);
    serialize_label(self, stream);
}

bool session_capture(session *self, session_record *checkpoint, error *problem)
{
    assert(self->hashes.digest && !self->outbox);
    if (self->stage == STAGE_BROKEN)
        return error_fail(problem, "the game has failed, so its world may be half changed");
    byte_writer writer = { .bytes = checkpoint->steps };
    serializer stream = { .writer = &writer };
    bytes_put_number(&writer, CHECKPOINT_VERSION);
    serialize_config(self, &stream);
    serialize_state(self, &stream, &checkpoint->secrets);
    hashes_write_parts(self, &writer);
    checkpoint->steps = writer.bytes;
    return (!writer.failed && !stream.out_of_memory) || error_fail(problem, "out of memory");
}

static bool check_stream(const session *self, const serializer *stream, error *problem)
{
    if (stream->out_of_memory || self->out_of_memory)
        return error_fail(problem, "out of memory");
    return !stream->reader.failed || error_fail(problem, "the checkpoint is malformed");
}

bool checkpoint_read_config(session *self, byte_reader *rest, error *problem)
{
    assert(self->config.restore && !self->config.predecessor);
    self->steps.is_replaying = true;
    serializer stream = { .reader = { self->config.exact, .left = self->config.exact_size } };
    uint64_t version = bytes_get_number(&stream.reader, UINT64_MAX);
    if (version > CHECKPOINT_VERSION)
        return error_fail(problem,
                          "the checkpoint is of version %" PRIu64
                          ", and this program reads up to version %d",
                          version, CHECKPOINT_VERSION);
    stream.reader.failed |= !version;
    if (!settings_init(&self->settings, self->game.settings, NULL, problem))
        return false;
    serialize_config(self, &stream);
    self->config.name = self->recorded_name;
    *rest = stream.reader;
    return check_stream(self, &stream, problem);
}

bool checkpoint_read_state(session *self, byte_reader rest, error *problem)
{
    serializer stream = { .reader = rest };
    ecs_observers_silence(self->world, true);
    bool is_loaded = checkpoint_reload_world(self, problem);
    self->tick = tw_world_tick(self->world) + 1;
    if (is_loaded)
        serialize_state(self, &stream, NULL);
    ecs_observers_silence(self->world, false);
    if (!is_loaded || !check_stream(self, &stream, problem))
        return false;

    stream.out_of_memory = !hashes_open(self);
    if (!stream.out_of_memory)
        hashes_read_parts(self, &stream.reader);
    return check_stream(self, &stream, problem);
}
