#include "server/session/replay/checkpoint_world.h"

#include "server/ecs/host.h"
#include "server/ecs/order.h"
#include "server/session/replay/pointers.h"
#include "server/spatial/host.h"

/* Columns. Each is a component's name and size, and its holders with their values. */

typedef struct column_writer {
    byte_writer *writer;
    const tw_component *component;
} column_writer;

static void put_chunk(tw_chunk *chunk)
{
    const column_writer *self = chunk->context;
    size_t size = self->component->size;
    const char *values = size ? tw_chunk_read(chunk, self->component) : "";
    for (uint32_t i = 0; i < chunk->count; i++) {
        bytes_put_number(self->writer, chunk->entities[i]);
        bytes_put(self->writer, values + i * size, size);
    }
}

static void put_columns(session *self, byte_writer *writer,
                        bool (*wants)(session *self, const tw_component *component))
{
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *each = ecs_component_at(self->world, number);
        uint32_t count = tw_component_count(self->world, each);
        if (!count || !wants(self, each))
            continue;
        bytes_put_text(writer, each->name);
        bytes_put_number(writer, each->size);
        bytes_put_number(writer, count);
        writer->failed |=
            !tw_each(self->world, .run = put_chunk, .context = &(column_writer){ writer, each },
                     .terms = TW_TERMS({ each, each->size ? TW_TERM_READ : TW_TERM_HAS }));
    }
    bytes_put_text(writer, "");
}

/* A saved component goes only to the entities that have it already. */
static void get_columns(session *self, byte_reader *reader,
                        bool (*wants)(session *self, const tw_component *component))
{
    tw_world *world = self->world;
    for (const char *name; *(name = bytes_get_text(reader));) {
        const tw_component *component = tw_component_find(world, name);
        size_t size = bytes_get_number(reader, UINT32_MAX);
        bool fits = component && component->size == size && wants(self, component);
        for (uint32_t count = bytes_get_count(reader); count > 0; count--) {
            tw_entity entity = bytes_get_number(reader, UINT64_MAX);
            const uint8_t *value = bytes_get(reader, size);
            if (fits && value && ecs_alive(world, entity) &&
                (component->transient || tw_component_has(world, entity, component)))
                self->out_of_memory |= !tw_component_set(world, entity, component, value);
        }
    }
}

static bool is_plain_and_transient(session *self, const tw_component *component)
{
    return component->transient && !pointers_may_be_in(self, component);
}

bool checkpoint_reload_world(session *self, error *problem)
{
    byte_writer kept = { 0 };
    put_columns(self, &kept, pointers_may_be_in);

    session_stage stage = self->stage;
    self->stage = STAGE_CREATED; /* as `migrate` expects */
    bool reloaded =
        (!kept.failed && ecs_clear(self->world)) || error_fail(problem, "out of memory");
    reloaded = reloaded && self->config.restore(self->config.restore_context, self->world, problem);
    self->stage = stage;

    if (reloaded)
        get_columns(self, &(byte_reader){ kept.bytes.items, .left = kept.bytes.count },
                    pointers_may_be_in);
    array_free(&kept.bytes);
    return reloaded;
}

/* The rewind history. For each component it has a name, a size and the tracks, in any order. A
 * track is an entity, and its values of the last few ticks, oldest first. */

enum { MAX_TRACK_TICKS = 4096 };

static void put_track(byte_writer *writer, const rewind_buffer *buffer, uint32_t index,
                      uint64_t next_tick)
{
    uint64_t ticks = next_tick - buffer->tracks.items[index].since;
    ticks = ticks < buffer->frames.count ? ticks : buffer->frames.count;
    bytes_put_number(writer, buffer->tracks.items[index].entity);
    bytes_put_number(writer, ticks);
    for (uint64_t tick = next_tick - ticks; tick < next_tick; tick++)
        bytes_put(writer, rewind_buffer_value(buffer, tick, index), buffer->component->size);
}

static void put_rewind_history(session *self, byte_writer *writer)
{
    bytes_put_number(writer, self->history.oldest_tick);
    for (uint32_t i = 0; i < self->history.buffers.count; i++) {
        const rewind_buffer *buffer = &self->history.buffers.items[i];
        bytes_put_text(writer, buffer->component->name);
        bytes_put_number(writer, buffer->component->size);
        bytes_put_number(writer, buffer->indices.count);
        for (uint32_t index = 0; index < buffer->tracks.count; index++)
            if (buffer->tracks.items[index].entity)
                put_track(writer, buffer, index, self->tick);
    }
    bytes_put_text(writer, "");
}

static rewind_buffer *find_buffer(const session *self, const char *name, size_t size)
{
    for (uint32_t i = 0; i < self->history.buffers.count; i++) {
        rewind_buffer *each = &self->history.buffers.items[i];
        if (strcmp(each->component->name, name) == 0 && each->component->size == size)
            return each;
    }
    return NULL;
}

/* Without a buffer, as for a component that other code has changed, the track is only skipped. */
static void get_track(session *self, byte_reader *reader, rewind_buffer *buffer, size_t size)
{
    tw_entity entity = bytes_get_number(reader, UINT64_MAX);
    uint64_t ticks = bytes_get_number(reader, MAX_TRACK_TICKS);
    const uint8_t *values = bytes_get(reader, ticks * size);
    reader->failed |= !entity || ticks > self->tick;
    for (uint64_t i = 0; buffer && !reader->failed && i < ticks; i++)
        self->out_of_memory |=
            !rewind_buffer_record(buffer, self->tick - ticks + i, entity, values + i * size);
}

static void get_rewind_history(session *self, byte_reader *reader)
{
    self->history.oldest_tick = bytes_get_number(reader, self->tick);
    for (const char *name; *(name = bytes_get_text(reader));) {
        size_t size = bytes_get_number(reader, UINT32_MAX);
        rewind_buffer *buffer = find_buffer(self, name, size);
        for (uint32_t count = bytes_get_count(reader); count > 0; count--)
            get_track(self, reader, buffer, size);
    }
}

/* The whole. */

void checkpoint_serialize_world(session *self, serializer *stream)
{
    if (stream->writer) {
        put_columns(self, stream->writer, is_plain_and_transient);
        ecs_order_write(self->world, stream->writer);
        put_rewind_history(self, stream->writer);
        return;
    }
    get_columns(self, &stream->reader, is_plain_and_transient);
    stream->out_of_memory |= !ecs_order_read(self->world, &stream->reader);
    get_rewind_history(self, &stream->reader);
    if (spatial_of(self->world))
        spatial_set_repeatable(spatial_of(self->world), true);
}
